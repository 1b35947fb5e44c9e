namespace Api.Core;

/// <summary>A refusal. Throw it anywhere in a request, and all that the request has written is undone.</summary>
public sealed class Problem(int status, string title, Dictionary<string, string[]>? errors = null) : Exception(title)
{
    public const string NeedsAttention = "Some fields need attention.";

    /// <summary>The form shows the message beside that field, which is named as it is in JSON.</summary>
    public static Problem Invalid(string field, string message) => new(422, NeedsAttention, new() { [field] = [message] });

    /// <summary>The records are not in a state that allows this.</summary>
    public static Problem Conflict(string message) => new(409, message);

    public static async Task Middleware(HttpContext context, RequestDelegate next)
    {
        try
        {
            await next(context);
        }
        catch (Problem problem)
        {
            await problem.ToResult().ExecuteAsync(context);
        }
    }

    private IResult ToResult() => Results.ValidationProblem(errors ?? [], statusCode: status, title: Message);
}
