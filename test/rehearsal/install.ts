// Installs moto, Node 24 and ONNX Runtime ahead of the tests, which would otherwise do it when they start.
import { fetchTestRuntime } from '../support/onnx-runtime.ts';
import { pythonWith } from '../support/python.ts';
import { node24 } from './lambdas.ts';

pythonWith('test/support/moto-requirements.txt', '.moto');
node24();
await fetchTestRuntime();
