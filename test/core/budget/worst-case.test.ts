import { expect, test } from 'vitest';
import { mostFor } from '../../../lib/core/budget/worst-case.ts';
import { readSettings } from '../../../lib/core/runs/settings.ts';

test("the money set aside for a picture in a tool's result does not grow with its bytes", () => {
  const settings = readSettings({});
  const most = (data) => {
    const content = [
      { type: 'tool_result', tool_use_id: 'a', content: [{ type: 'image', source: { data } }] },
    ];
    const messages = [{ role: 'user', content }];
    return mostFor({ model: settings.model, maxTokens: 1, system: [], tools: [], messages }, settings);
  };

  expect(most('x'.repeat(1_000_000))).toBe(most('x'));
});
