import type { Toolset } from '../../sandbox/sandbox.ts';

/** Debian 13 with Node 24, from ECR's copy of Docker's official images. */
export const BASE_IMAGE = 'public.ecr.aws/docker/library/node:24-trixie-slim';

const BASE_PROGRAMS = 'node npm npx';

/** Each Debian package of the image, with the commands that it gives. */
export const DEBIAN_PACKAGES: Record<string, string> = {
  bash: 'bash',
  bc: 'bc',
  binutils: 'strings',
  bsdextrautils: 'column hexdump',
  bubblewrap: 'bwrap',
  bzip2: 'bzip2 bunzip2',
  'ca-certificates': '',
  coreutils: `base32 base64 basename cat chmod cksum comm cp csplit cut date dd df dirname du echo env expand expr false
    fmt fold head id install join ln ls md5sum mkdir mktemp mv nice nl nohup nproc numfmt od paste printenv printf pwd
    readlink realpath rm rmdir seq sha1sum sha256sum sha512sum shuf sleep sort split stat tac tail tee test timeout touch
    tr true truncate uname unexpand uniq wc whoami yes`,
  curl: 'curl',
  dash: 'sh',
  debianutils: 'which',
  diffutils: 'cmp diff',
  file: 'file',
  findutils: 'find xargs',
  'fonts-dejavu-core': '',
  'fonts-wqy-microhei': '',
  gawk: 'awk gawk',
  git: 'git',
  grep: 'grep egrep fgrep',
  gzip: 'gzip gunzip zcat',
  hostname: 'hostname',
  jq: 'jq',
  'libc-bin': 'iconv',
  openssl: 'openssl',
  patch: 'patch',
  perl: 'perl',
  procps: 'ps',
  'python-is-python3': 'python',
  python3: 'python3',
  'python3-pip': 'pip pip3',
  'python3-venv': '',
  ripgrep: 'rg',
  sed: 'sed',
  sqlite3: 'sqlite3',
  tar: 'tar',
  tree: 'tree',
  tzdata: '',
  unzip: 'unzip',
  'util-linux': 'flock prlimit rev setpriv',
  wget: 'wget',
  xxd: 'xxd',
  'xz-utils': 'xz unxz',
  zip: 'zip',
};

/** Each package that the image takes from PyPI, with the modules that it gives or brings along. */
export const PYTHON_PACKAGES: Record<string, string> = {
  'matplotlib==3.11.2': 'matplotlib',
  'numpy==2.4.6': 'numpy',
  'openpyxl==3.1.5': 'openpyxl',
  'pandas==3.1.2': 'pandas dateutil',
  'pillow==13.0.0': 'PIL',
  'pypdf==7.4.2': 'pypdf',
  'python-docx==1.2.0': 'docx lxml',
  'python-pptx==1.0.2': 'pptx xlsxwriter',
  'PyYAML==6.0.5': 'yaml',
  'requests==2.34.2': 'requests certifi urllib3',
};

const wordsIn = (lists: string[]) => lists.flatMap((list) => list.match(/\S+/g) ?? []).sort();

/** The image's build fails unless it has all of these. */
export const IMAGE_TOOLSET: Toolset = {
  programs: wordsIn([BASE_PROGRAMS, ...Object.values(DEBIAN_PACKAGES)]),
  pythonModules: wordsIn(['pip', ...Object.values(PYTHON_PACKAGES)]),
};
