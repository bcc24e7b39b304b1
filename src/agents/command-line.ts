/** Whether the user's own arguments set one of these options. A default for it is then left out. */
export function setsOption(args: readonly string[], ...options: string[]): boolean {
  return args.some((arg) => options.some((option) => arg === option || arg.startsWith(`${option}=`)));
}

export function option(name: string, value: string | undefined): string[] {
  return value ? [name, value] : [];
}
