export const EXPORT_FORMAT = 1;

/** An export's folder. The records of each kind are in `KIND.json`. */
export const LAYOUT = {
  manifest: 'wakeful.json',
  labels: 'labels.json',
  workspace: 'workspace/',
  skills: 'skills/',
};
