using System.ComponentModel.DataAnnotations;

namespace Api.Core;

public enum OnDelete
{
    Restrict,
    Cascade,
    Clear,
}

/// <summary>The property holds the id of a record, or a list of them. A list loses the id of one that is deleted.</summary>
[AttributeUsage(AttributeTargets.Property)]
public sealed class ReferencesAttribute(Type target, OnDelete onDelete = OnDelete.Restrict) : Attribute
{
    public Type Target => target;

    public OnDelete OnDelete => onDelete;
}

/// <summary>No two records may share this property, or on a record, these properties together.</summary>
[AttributeUsage(AttributeTargets.Property | AttributeTargets.Class, AllowMultiple = true)]
public sealed class UniqueAttribute(params string[] properties) : Attribute
{
    public string[] Properties => properties;
}

/// <summary>The application sets it, and a request cannot.</summary>
[AttributeUsage(AttributeTargets.Property)]
public class ServerSetAttribute : Attribute;

public sealed class CreatedAtAttribute : ServerSetAttribute;

public sealed class UpdatedAtAttribute : ServerSetAttribute;

/// <summary>The decimal places that a request may give, and that a stored value has.</summary>
public sealed class ScaleAttribute(int places) : ValidationAttribute($"Must have at most {places} decimal places, and 15 digits.")
{
    public decimal Apply(decimal value) =>
        Math.Round(value, places, MidpointRounding.AwayFromZero) + new decimal(0, 0, 0, false, (byte)places);

    public override bool IsValid(object? value) =>
        value is not decimal it || (Apply(it) == it && Math.Abs(it) < (decimal)Math.Pow(10, 15 - places));
}

/// <summary>It is stored in lower case, so that one address has one spelling.</summary>
public sealed class EmailAttribute : RegularExpressionAttribute
{
    public EmailAttribute() : base(@"^[^@\s]+@[^@\s]+$") => ErrorMessage = "Must be an email address.";
}

public sealed class WebAddressAttribute : RegularExpressionAttribute
{
    public WebAddressAttribute() : base(@"^[Hh][Tt][Tt][Pp][Ss]?://[^\s/]\S*$") =>
        ErrorMessage = "Must be an address that starts with http:// or https://.";
}
