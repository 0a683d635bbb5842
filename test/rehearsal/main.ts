// npm run rehearse [-- --sandbox]
import { standalone } from './standalone.ts';

console.log('Synthesizing the stack, and making its resources on moto …');
const { model, stack } = await standalone({ sandbox: process.argv.includes('--sandbox') });
model.otherwise = { text: 'This is the rehearsal, and no model answers here.' };
const variables = {
  WAKEFUL_URL: stack.outputs.ApiUrl,
  WAKEFUL_TOKEN: await stack.token('me'),
  ...stack.operatorEnv,
};
console.log(`
The real bundles are being served. In another terminal:

${Object.entries(variables)
  .map(([name, value]) => `export ${name}=${value}`)
  .join('\n')}

npx wakeful smoke --tenant default
npx wakeful chat
npx wakeful admin users

Ctrl-C ends it, and nothing is kept. The functions' log follows.
`);
setInterval(() => {
  for (const { _aws, ...line } of stack.logs.splice(0)) console.log(JSON.stringify(line));
  for (const call of stack.services.denied.splice(0)) console.log(`DENIED ${call}`);
}, 500);
await stack.keepTime();
