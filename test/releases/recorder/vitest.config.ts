import base from '../../../vitest.config.ts';

export default {
  ...base,
  test: {
    ...base.test,
    projects: undefined,
    include: ['test/releases/recorder/*.record.ts'],
    globalSetup: 'test/releases/recorder/setup.ts',
    testTimeout: 600_000,
    hookTimeout: 60_000,
  },
};
