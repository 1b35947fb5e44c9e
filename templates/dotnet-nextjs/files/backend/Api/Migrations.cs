using Api.Core;

namespace Api;

public static class Migrations
{
    /// <summary>Each runs once on stored data, at start-up. Only ever add to the end. README.md has an example.</summary>
    public static readonly Migration[] All =
    [
    ];
}
