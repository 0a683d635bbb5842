/**
 * These packages are mostly source maps, types and second builds: about 100 MiB for 5 MiB of code. So the build carries that
 * code in dist/carried/, where the functions' bundles find it, and the packages are not installed with Wakeful.
 */
export const CARRIED = [
  '@anthropic-ai/sdk',
  '@anthropic-ai/bedrock-sdk',
  'chrono-node',
  'mediabunny',
  '@larksuiteoapi/node-sdk',
  '@slack/web-api',
  '@slack/socket-mode',
];

/**
 * A carried package's path in dist/, without the extension.
 * @param {string} name
 */
export const carriedAs = (name) => `carried/${name.replace('@', '').replace('/', '-')}`;
