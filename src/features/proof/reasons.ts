export {};

declare module "../../kernel/remedy.ts" {
  interface Operations {
    prove_branch: { branch: string };
  }
}
