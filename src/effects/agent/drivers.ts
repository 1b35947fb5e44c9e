import type { DriverName } from "../../steps/agent.ts";
import { claudeDriver } from "./claude.ts";
import { codexDriver } from "./codex.ts";
import { commandDriver } from "./command.ts";
import type { Driver } from "./driver.ts";

export const DRIVERS: Readonly<Record<DriverName, Driver>> = {
  claude: claudeDriver,
  codex: codexDriver,
  command: commandDriver,
};
