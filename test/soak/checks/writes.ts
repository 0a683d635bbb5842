/** Every acknowledged write is in its file, or in order among the file's versions. */
export function* checkFiles(diary, { me, files, versions, index }) {
  for (const [path, written] of Object.entries(diary.files)) {
    if ((files[path] ?? null) !== written.at(-1)) yield `${path} is not as it was last written`;
    const kept = versions[path].reduce((found, text) => found + Number(text === written[found]), 0);
    if (kept < written.length) yield `${path} has lost a version`;
  }
  for (const { path, tag, acknowledged } of diary.lines) {
    const times = files[path].split(`<${tag}>`).length - 1;
    if (times > 1 || times < Number(acknowledged)) yield `${path} has ${tag} ${times} times`;
  }
  for (const [name, value] of Object.entries(diary.settings))
    if (JSON.stringify(me[name]) !== JSON.stringify(value)) yield `the setting ${name} is lost`;
  if (index.pending > 0) yield `${index.pending} writes are not indexed`;
}

/** Every acknowledged task is there once, as last changed. One that was handed over has ended and said so once. */
export function* checkTasks(diary, { tasks, inbox, held }) {
  for (const { title, acknowledged, assigned, fields } of diary.tasks) {
    const cards = tasks.filter((card) => card.title === title);
    if (cards.length > 1 || cards.length < Number(acknowledged)) yield `${title} has ${cards.length} cards`;
    for (const card of cards) {
      if (Object.entries(fields).some(([name, value]) => card[name] !== value))
        yield `${title} lost a change`;
      // One that a spending cap stopped waits for the next day.
      if (!assigned || (diary.habit === 'thrifty' && !card.endedAt)) continue;
      const reports = [...inbox, ...held].filter(
        ({ kind, taskId }) => kind === 'result' && taskId === card.id,
      );
      if (reports.length !== 1) yield `${title} is ${card.status}, and was reported ${reports.length} times`;
      if (card.status === 'succeeded' && card.result !== `Result of ${title}`)
        yield `${title} has a wrong result`;
    }
  }
}
