import { createRoute, defineFeature, defineTool, Fault, json, problems, z } from 'wakeful';

const SOWING_MONTHS = new Map([
  ['bean', 'May to July'],
  ['garlic', 'October to November'],
  ['tomato', 'February to March, indoors'],
]);

const sowingTime = defineTool({
  name: 'sowing_time',
  description: 'Look up when a crop is sown.',
  input: z.object({ crop: z.string().max(100) }),
  effect: 'read',
  output: 'trusted',
  inWords: async () => ({ text: 'Look in the sowing calendar' }),
  async run({ crop }) {
    const months = SOWING_MONTHS.get(crop.toLowerCase());
    if (!months)
      throw new Fault('not_found', `The calendar has only: ${[...SOWING_MONTHS.keys()].join(', ')}.`);
    return { content: months };
  },
});

const listCrops = createRoute({
  method: 'get',
  path: '/v1/crops',
  summary: 'List the crops in the calendar',
  responses: { 200: json('Their names', z.array(z.string())), ...problems },
});

export default defineFeature({
  name: 'sowing',
  tools: [sowingTime],
  routes: async () => ({
    addRoutes: (api) => api.openapi(listCrops, (c) => c.json([...SOWING_MONTHS.keys()], 200)),
  }),
});
