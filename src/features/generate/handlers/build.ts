import { mkdir, realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { readText, writeDurably } from "../../../adapters/files/durable.ts";
import type { World } from "../../../adapters/files/world.ts";
import {
  confinement,
  type Finished,
  runProgram,
  throwIfDiskFull,
} from "../../../adapters/process/command.ts";
import { withoutTokens } from "../../../adapters/process/environment.ts";
import { lastLines } from "../../../adapters/process/output.ts";
import type { EffectContext, HandlerOf } from "../../../kernel/effect.ts";
import { DroverError } from "../../../kernel/errors.ts";
import { some } from "../../../kernel/text.ts";
import type { buildProject } from "../machine/contracts.ts";
import { type BuildPlace, type Failed, failureOf } from "./failure.ts";
import { matching } from "./paths.ts";
import { Project } from "./project.ts";
import { type BuildStep, missingToolchain, thaw } from "./project-type.ts";

type Spec = ReturnType<typeof buildProject.spec>;

const KEPT_CHARS = 200_000;

const OFFLINE =
  /\b(ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ECONNRESET|ETIMEDOUT|NU1301|NewConnectionError|ConnectTimeoutError|ProxyError|SSLError)\b/;

/**
 * Builds the latest commit in a folder that no agent has had. Dependencies stay there from one
 * build to the next. A failed step skips the rest in its folder, and the other folders go on, so
 * that one patch can fix both halves.
 */
export function buildHandler(world: World): HandlerOf<typeof buildProject> {
  return {
    async perform(spec, context) {
      const type = await thaw(world, spec.type);
      const project = new Project(world, spec.workspace, context);
      const dir = join(`${spec.workspace.worktree}-build`, "project");
      const git = await project.checkOut(dir);
      await git.run(["clean", "-ffdxq", ...type.output.map((it) => `--exclude=${it}`)]);
      const edited = await project.git.changedPaths(spec.rendered, spec.workspace.snapshot.commit);
      const scene = { world, project, dir: await realpath(dir), type, edited };
      const builder = new Builder({ ...scene, spec, context });

      const passed: string[] = [];
      const failed: Failed[] = [];
      for (const step of type.build) {
        if (failed.some((it) => it.step.dir === step.dir)) continue;
        const finished = await (step.installs ? builder.install(step) : builder.check(step));
        if (finished) failed.push({ step, finished });
        else passed.push(step.name);
      }
      return { passed, failure: failed.length > 0 ? await failureOf(failed, scene) : null };
    },
  };
}

interface BuildContext extends BuildPlace {
  readonly spec: Spec;
  readonly context: EffectContext;
}

/** Each method gives how a step failed, or null. What no patch could fix is thrown, and parks the job. */
class Builder {
  readonly #bench: BuildContext;

  constructor(bench: BuildContext) {
    this.#bench = bench;
  }

  async check(step: BuildStep): Promise<Finished | null> {
    const finished = await this.#attempt(step);
    const altered = await this.#undoEdits(step);
    if (!finished.ok) return finished;
    if (altered.length > 0) {
      const how = `exited 0 after changing ${some(altered)}, and a build may not edit the project`;
      return { ...finished, how };
    }
    if (!step.expect || finished.output.includes(step.expect)) return null;
    return { ...finished, how: `exited 0 without printing "${step.expect.trim()}"` };
  }

  /**
   * The commit is what gets packed, so a pass on other files says nothing of it. Gives the edits
   * that void the step. Installers and frameworks tidy their own settings, and that does not.
   */
  async #undoEdits(step: BuildStep): Promise<string[]> {
    const { project, dir, type, context } = this.#bench;
    const changed = await project.restore(dir);
    const isProtected = matching(type.protected);
    const altered = step.installs ? [] : changed.filter((path) => !isProtected(path));
    if (changed.length > 0 && altered.length === 0) {
      const message = `The step ${step.name} changed ${some(changed)}. That was undone, and is not in the zip.`;
      await context.note({ code: "build_edits_undone", message });
    }
    return altered;
  }

  async install(step: BuildStep): Promise<Finished | null> {
    const { world, type, project, dir, edited } = this.#bench;
    const isInput = matching(step.installs ?? []);
    const inputs = JSON.stringify([...(await project.files())].filter(([path]) => isInput(path)));
    const stamp = `${dir}.installed-${type.build.indexOf(step)}`;
    if ((await readText(stamp)) === inputs) return null;
    await writeDurably(stamp, "");
    const finished = await this.check(step);
    if (!finished) return writeDurably(stamp, inputs).then(() => null);

    if (edited.some(isInput) && !OFFLINE.test(finished.output)) return finished;
    const message = `The step ${step.name} ${finished.how}, so the project's dependencies are not installed:\n${world.redact(lastLines(finished.output, 2))}\nSee that this machine can reach the package registry, then resume. ${step.advice}`;
    throw new DroverError("install_failed", message.trim());
  }

  async #attempt(step: BuildStep): Promise<Finished> {
    const { world, type, context } = this.#bench;
    const finished = await this.#run(step, step.run);
    if (finished.ok) return finished;
    throwIfDiskFull(finished.output);
    const missing = await missingToolchain(type, world.env, context);
    if (missing) throw new DroverError("toolchain_missing", `${missing}\nThen resume.`);
    const second = step.fallback ? await this.#run(step, step.fallback) : null;
    if (!second?.ok) return finished;
    const message = `The step ${step.name} ${finished.how}, and its fallback served instead: ${step.fallback}`;
    await context.note({ code: "build_fallback", message });
    return second;
  }

  async #run(step: BuildStep, command: string): Promise<Finished> {
    const { world, spec, type, dir, context } = this.#bench;
    const installs = step.installs !== undefined;
    const sandbox = spec.sandbox && { ...spec.sandbox, network: installs || spec.sandbox.network };
    // A build runs what a model wrote, and needs no key of any kind.
    const env = Object.entries(withoutTokens(world.env)).filter(
      ([, value = ""]) => world.secrets.find(value, false).length === 0,
    );
    const atHome = (path: string): string => join(world.env.HOME || homedir(), path.slice(2));
    const caches = type.caches.map(atHome);
    for (const cache of caches) await mkdir(cache, { recursive: true });
    const reach = { folders: [dir, ...caches], readOnly: step.reads.map(atHome) };
    context.say(`$ ${command}`);
    return runProgram(context, {
      // The shell changes folder, because that may be missing or be a link.
      argv: ["/bin/sh", "-c", `cd "$1" || exit\n${command}`, "sh", join(dir, step.dir)],
      cwd: dir,
      env: { ...Object.fromEntries(env), CI: "true", NO_COLOR: "1", ...type.env },
      timeoutMs: installs ? spec.installTimeoutMs : spec.checkTimeoutMs,
      keptChars: KEPT_CHARS,
      namespaced: true,
      sandbox: confinement(world, sandbox, reach),
    });
  }
}
