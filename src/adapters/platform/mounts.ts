import { spawnSync } from "node:child_process";
import { type Access, isFolder } from "./access.ts";
import { shell } from "./namespace.ts";

/**
 * Takes each access and its path in turn, up to `--`, and then becomes the rest of its arguments.
 * Meanwhile /sys shows the file system as it was, so that a path inside a hidden one can be had.
 */
const SCRIPT = `set -e
run() { PATH=/usr/bin:/bin:$PATH "$@"; }
show() {
  if [ ! -e "$1" ]; then
    run mkdir -p "\${1%/*}"
    if [ -d "/sys$1" ]; then run mkdir "$1"; else : > "$1"; fi
  fi
  run mount -n --rbind "/sys$1" "$1"
}
run mount -n --rbind / /sys
while [ "$1" != -- ]; do
  case $1 in
    empty) run mount -n -t tmpfs tmpfs "$2" ;;
    hidden) [ ! -e "$2" ] || run mount -n --bind /dev/null "$2" ;;
    write) show "$2" ;;
    read) [ "$2" = / ] || show "$2"; run mount -n -o remount,bind,ro "$2" ;;
  esac
  shift 2
done
run umount -n -l /sys
shift; cd "$PWD"; exec "$@"`;

let probed: boolean | undefined;

/**
 * The words that give a command a mount namespace with these rules, or null if this machine allows
 * none. It needs only util-linux, and another sandbox can start inside it. All that no rule names
 * stays as it is.
 *
 * Only root may mount, so anyone else is root in a user namespace for that long, and then themselves
 * again in another. With `locked`, root goes into that second one too, where it can unmount nothing.
 */
export function mountNamespace(
  unshare: string,
  rules: readonly Access[],
  locked: boolean,
): string[] | null {
  const [uid, gid] = [process.getuid?.(), process.getgid?.()];
  const asRoot = uid === 0 ? [] : ["--user", "--map-root-user"];
  const asUser = uid === 0 && !locked ? [] : [unshare, `--map-user=${uid}`, `--map-group=${gid}`];
  const words = (all: readonly Access[]): string[] => [
    ...[...asRoot, "--mount", ...shell(SCRIPT)],
    ...all.flatMap(({ access, path }) => [
      access === "hidden" && isFolder(path) ? "empty" : access,
      path,
    ]),
    ...["--", ...asUser],
  ];
  probed ??= spawnSync(unshare, [...words([]), "/bin/true"], { cwd: "/", env: {} }).status === 0;
  return probed ? [unshare, ...words(rules)] : null;
}
