import { SIMULATED } from '../../support/programs.ts';
import { testShell } from './both-shells.ts';

testShell(SIMULATED);
