import type { DriverName } from "../../steps/agent.ts";
import { acpDriver } from "./acp/driver.ts";
import { apiDriver } from "./api/driver.ts";
import { claudeDriver } from "./claude.ts";
import { codexDriver } from "./codex.ts";
import { commandDriver } from "./command.ts";
import type { Driver } from "./driver.ts";

export const DRIVERS: Readonly<Record<DriverName, Driver>> = {
  claude: claudeDriver,
  codex: codexDriver,
  acp: acpDriver,
  api: apiDriver,
  command: commandDriver,
};
