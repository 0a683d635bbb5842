/** These variables steer a shell, a loader, an interpreter or a package manager, so a placeholder must not replace one. */
const RESERVED = new Set(
  `_ PATH HOME PWD OLDPWD USER LOGNAME HOSTNAME SHELL SHELLOPTS SHLVL ENV IFS CDPATH GLOBIGNORE PROMPT_COMMAND
  PS0 PS1 PS2 PS3 PS4 UID EUID PPID RANDOM SECONDS LINENO OPTARG OPTIND REPLY POSIXLY_CORRECT
  TERM TZ LANG LANGUAGE TMP TEMP TMPDIR EDITOR VISUAL PAGER GCONV_PATH GLIBC_TUNABLES LOCPATH NLSPATH HOSTALIASES
  NETRC WGETRC SSLKEYLOGFILE VIRTUAL_ENV MPLBACKEND MPLCONFIGDIR RUBYOPT RUBYLIB JAVA_TOOL_OPTIONS CURL_HOME`.split(
    /\s+/,
  ),
);

const RESERVED_FAMILY =
  /^(LD_|DYLD_|BASH|PYTHON|PERL|PIP_|UV_|NPM_CONFIG_|NODE_|SSL_|OPENSSL_|GIT_|LC_|XDG_|WAKEFUL_)|_(PROXY|CA_BUNDLE)$/;

/** Names such as `GIT_TOKEN`, `NODE_AUTH_TOKEN` and `PYTHONANYWHERE_API_TOKEN` are in a family, but steer nothing. */
const NAMES_A_TOKEN = /^(?!NPM_CONFIG_|WAKEFUL_).*_(TOKEN|API_KEY)$/;

/** Letter case is ignored, because programs read `https_proxy` and `npm_config_*` in either. */
export function isReservedVariable(name: string): boolean {
  const upper = name.toUpperCase();
  return (
    name in Object.prototype ||
    RESERVED.has(upper) ||
    (RESERVED_FAMILY.test(upper) && !NAMES_A_TOKEN.test(upper))
  );
}
