import { expect, test } from 'vitest';
import { isHeldBy, MACHINES_PER_USER, withClaim } from '../../lib/platform/aws/microvms/machines.ts';
import { HOUR, MINUTE } from '../../lib/platform/clock.ts';

const now = 100 * HOUR;
const claim = { agent: 'main', key: 'main-1', holder: 'new', now };
const machine = (token, more) => ({
  token,
  agent: 'main',
  key: 'main-1',
  createdAt: now,
  usedAt: now,
  ...more,
});
const atWork = (token, until = now + MINUTE) => machine(token, { lease: { holder: token, until } });

function outcome(machines) {
  const after = withClaim(machines, claim);
  return {
    lent: after.find((one) => isHeldBy(one, 'new'))?.token,
    retired: after.filter(({ retired }) => retired).map(({ token }) => token),
  };
}

test.each([
  ['the one that was used last', [machine('a', { usedAt: now - MINUTE }), machine('b')], 'b', []],
  ["a dead worker's", [atWork('a', now)], 'a', []],
  ['one whose lease a fast clock set', [atWork('a', now + HOUR)], 'a', []],
  ['a new one beside one at work', [atWork('a')], 'new', []],
  ["a new one, and not another agent's", [machine('a', { agent: 'work', key: 'work-1' })], 'new', []],
  ['a new one in the place of an earlier generation', [machine('a', { key: 'main-0' })], 'new', ['a']],
  [
    'a new one in the place of one with 14 minutes left',
    [machine('a', { createdAt: now - 466 * MINUTE })],
    'new',
    ['a'],
  ],
  [
    'a new one in the place of one that was long suspended',
    [machine('a', { usedAt: now - HOUR })],
    'new',
    ['a'],
  ],
  ['a new one in the place of a retired one', [machine('a', { retired: true })], 'new', ['a']],
  ['none while three are at work', [atWork('a'), atWork('b'), atWork('c'), machine('d')], undefined, []],
])('a claim gets %s', (_, machines, lent, retired) => {
  expect(outcome(machines)).toEqual({ lent, retired });
});

test('the machine that was used longest ago makes room', () => {
  const others = Array.from({ length: MACHINES_PER_USER }, (_, age) =>
    machine(`aged-${age}`, { agent: `agent-${age}`, key: `key-${age}`, usedAt: now - age }),
  );

  expect(outcome(others)).toEqual({ lent: 'new', retired: [`aged-${MACHINES_PER_USER - 1}`] });
});

test('a claim that is made again, because its answer was lost, takes no second machine', () => {
  const once = withClaim([], claim);

  expect(withClaim(once, claim)).toEqual(once);
});
