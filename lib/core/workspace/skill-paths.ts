export const isSkillFile = (path: string) => /(^|\/)skill\.md$/i.test(path);
