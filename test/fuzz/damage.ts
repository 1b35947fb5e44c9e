const ODD = [
  ...["__proto__", "constructor", "null", "-1", "1e999", "\0", "\r", "\n", "\t", " ", "\uFEFF"],
  ...["\uD800", "😀", "{", "}", "[", "]", "(", ")", "<", '"', "'", "\\", "|", "#", "*", "!", "```"],
];

const MANY_CHARS = 20_000;

const tokensOf = (text) => text.match(/\w+|\W/g);

export function damaged(sample, { next, pick }, mayBeLong) {
  const upTo = (most) => Math.floor(next() * (most + 1));
  let text = sample;
  for (let cuts = upTo(3); cuts >= 0; cuts--) {
    const from = upTo(text.length);
    const to = from + pick([0, 1, 2, upTo(12), upTo(80)]);
    const piece = pick([text.slice(from, to), pick(ODD), pick(tokensOf(sample))]);
    // Thousands of one piece find deep recursion, and patterns that backtrack.
    const times =
      mayBeLong && cuts === 0 && next() < 0.05
        ? Math.min(4000, MANY_CHARS / piece.length)
        : pick([0, 1, 1, 2]);
    text = text.slice(0, from) + piece.repeat(times) + text.slice(to);
  }
  return text;
}

/** A piece to repeat, between two parts of the sample. */
export function stretchOf(sample, { next, pick }) {
  const tokens = tokensOf(sample);
  const at = Math.floor(next() * (tokens.length + 1));
  const own = tokens.slice(at, at + pick([1, 1, 2, 3, 5, 12])).join("");
  const piece = pick([own, own, own, " ", "\n", pick(ODD)]) || " ";
  const after = tokens.slice(at).join("");
  return [tokens.slice(0, at).join(""), piece, pick([after, after, "?x"])];
}

async function cpuMs(read, [before, piece, after], length) {
  const text = before + piece.repeat(Math.ceil(length / piece.length)) + after;
  const start = process.cpuUsage();
  await read(text);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

/** Whether four times the text takes over ten times the work, and enough to notice, twice running. */
export async function growsTooFast(read, stretch) {
  const isSteep = async (length) => {
    const long = await cpuMs(read, stretch, length);
    return long > 60 && long > 10 * (await cpuMs(read, stretch, length / 4));
  };
  // The short ones come first, since what is steep there may never end at the full length.
  for (const length of [MANY_CHARS / 256, MANY_CHARS / 16, MANY_CHARS])
    if ((await isSteep(length)) && (await isSteep(length))) return true;
  return false;
}
