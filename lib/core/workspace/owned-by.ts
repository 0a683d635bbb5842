/** Records under this prefix are erased with the agent. */
export const ownedBy = (agent: string) => `of/${agent}/`;
