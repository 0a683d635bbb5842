// Installs moto and Node 24 ahead of the AWS tests, which would otherwise do it when they start.
import { pythonWith } from '../support/python.ts';
import { node24 } from './lambdas.ts';

pythonWith('test/support/moto-requirements.txt', '.moto');
node24();
