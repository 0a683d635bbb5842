// The web app imports this file, so it must need nothing of Node's.

export const EXPORT_FORMAT = 1;

/** An export's folder. The records of each kind are in `KIND.json`. */
export const LAYOUT = {
  manifest: 'wakeful.json',
  labels: 'labels.json',
  workspace: 'workspace/',
  skills: 'skills/',
};
