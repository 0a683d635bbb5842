/** Compares lists of names, which may be grouped in objects to any depth. */
export function lostNames(was, now, at = []) {
  if (Array.isArray(was))
    return was.filter((name) => !now?.includes(name)).map((name) => `${[...at, name].join(' ')}: is gone`);
  return Object.entries(was).flatMap(([key, part]) =>
    now?.[key] ? lostNames(part, now[key], [...at, key]) : [`${[...at, key].join(' ')}: is gone`],
  );
}
