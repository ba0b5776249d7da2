/** Maven takes a proxy's password only from its settings. The proxy is the sandbox's own. */
const MAVEN_PROXY = `IFS=':/@' read -r _ _ _ user password host port <<< "$HTTPS_PROXY"; mkdir -p ~/.m2
printf '<settings><proxies><proxy><username>%b</username><password>%s</password><host>%s</host><port>%s</port></proxy></proxies></settings>' "\${user//%/\\\\x}" "$password" "$host" "$port" > ~/.m2/settings.xml`;

/** pyenv's shim fails an install when it can't write new shims, so the interpreter's own folder goes first. */
const REAL_PYTHON = `[[ $(type -P python3) == */shims/* ]] && PATH=~/.local/bin:$(dirname "$(python3 -c 'import sys; print(sys.executable)')"):$PATH`;

/** Loopback inside is the sandbox's own, so a registry on this machine is reached through the proxy as well. */
const PROXY_FOR_LOOPBACK = 'unset NO_PROXY no_proxy';

/** The user's active virtual environment is not pip's to change, so it gets a new one, which is earlier on the PATH. */
const OWN_VENV = `python=$(type -P python3); [[ -e \${python%/*}/../pyvenv.cfg && $python != "\${HOME%/*}"/* ]] && python3 -m venv ~/.local`;
const USES_PIP = /\bpip3?\b/;

/** This must run first with or without a sandbox. */
export const sparingVenv = (command: string): string[] => (USES_PIP.test(command) ? [OWN_VENV] : []);

/** The lines that must run first for a command's tools to work in the sandbox. */
export const preludeFor = (command: string, hosts: string[]): string[] => [
  ...(hosts.some((host) => /^(?:localhost|127\.)/.test(host)) ? [PROXY_FOR_LOOPBACK] : []),
  ...(/\bmvnw?\b/.test(command) ? [MAVEN_PROXY] : []),
  ...(USES_PIP.test(command) ? [REAL_PYTHON] : []),
];
