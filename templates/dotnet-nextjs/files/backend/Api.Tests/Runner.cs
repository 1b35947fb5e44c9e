using System.Reflection;

namespace Api.Tests;

/// <summary>Marks a public static method that takes an <see cref="ApiClient"/> and returns a task.</summary>
[AttributeUsage(AttributeTargets.Method)]
public sealed class TestAttribute : Attribute;

public static class Runner
{
    /// <summary>Runs every test, or those whose names hold the first argument.</summary>
    public static async Task<int> Main(string[] args)
    {
        var tests = typeof(Runner).Assembly.GetTypes()
            .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance))
            .Where(method => method.IsDefined(typeof(TestAttribute)))
            .Select(method => (Name: $"{method.DeclaringType!.Name}.{method.Name}", Method: method))
            .Where(test => test.Name.Contains(args.FirstOrDefault("")))
            .ToList();
        var failed = 0;
        await using var api = new ApiClient();
        await api.Start();
        foreach (var (name, method) in tests)
        {
            try
            {
                api.Reset();
                await method.CreateDelegate<Func<ApiClient, Task>>()(api);
            }
            catch (Exception error)
            {
                failed++;
                Console.WriteLine($"Failed {name}: {error}");
            }
        }
        Console.WriteLine($"{tests.Count - failed} passed, {failed} failed");
        return failed == 0 && tests.Count > 0 ? 0 : 1;
    }
}
