using System.Reflection;

namespace Api.Core;

public interface IResource
{
    Type Type { get; }

    IReadOnlyList<Field> Fields { get; }

    void Map(IEndpointRouteBuilder app);

    Entity? Find(Db db, long id);

    /// <summary>Does what this resource's reference says about a record that is being deleted.</summary>
    void Release(Db db, Field reference, long id);
}

/// <summary>How an entity is saved and deleted. A subclass adds its rules and actions.</summary>
public abstract partial class Resource<T>(string path) : IResource where T : Entity
{
    public Type Type => typeof(T);

    public IReadOnlyList<Field> Fields { get; } = Field.Of(typeof(T));

    // The hooks run inside the request's transaction, so one that throws a Problem undoes everything.

    /// <summary>The record is valid, and its references exist. <c>existing</c> is null for a new one. Give back what to store.</summary>
    protected virtual T BeforeSave(Db db, T record, T? existing) => record;

    protected virtual void AfterSave(Db db, T record, T? previous)
    {
    }

    /// <summary>This and <see cref="AfterDelete"/> also run for each record that a cascade deletes.</summary>
    protected virtual void BeforeDelete(Db db, T record)
    {
    }

    protected virtual void AfterDelete(Db db, T previous)
    {
    }

    Entity? IResource.Find(Db db, long id) => db.Data.Find<T>(id);

    void IResource.Release(Db db, Field reference, long id)
    {
        var referrers = db.All<T>().Where(it => reference.Ids(it).Contains(id) && !db.Deleting.Contains((Type, it.Id))).ToList();
        var onDelete = reference.IsList ? OnDelete.Clear : reference.Find<ReferencesAttribute>()!.OnDelete;
        foreach (var referrer in referrers)
        {
            if (onDelete == OnDelete.Restrict)
            {
                throw Problem.Conflict($"This is still used by {path.Replace('-', ' ')} ({referrers.Count}).");
            }
            if (onDelete == OnDelete.Cascade)
            {
                Delete(db, referrer.Id);
                continue;
            }
            var copy = referrer with { };
            reference.Set(copy, reference.IsList ? reference.Ids(referrer).Except([id]).ToArray() : null);
            db.Data.Put(copy);
        }
    }

    internal T Save(Db db, T record)
    {
        var existing = db.Data.Find<T>(record.Id);
        CheckConstraints(db, record);
        var stored = Put(db, BeforeSave(db, record, existing));
        AfterSave(db, stored, existing);
        return db.Get<T>(stored.Id);
    }

    internal T Put(Db db, T record)
    {
        var copy = record with { };
        foreach (var field in Fields)
        {
            var isNow = field.Find<UpdatedAtAttribute>() is not null
                || (field.Find<CreatedAtAttribute>() is not null && record.Id == 0);
            field.Set(copy, isNow ? DateTime.UtcNow : field.Normal(field.Get(record)));
        }
        CheckConstraints(db, copy);
        return db.Data.Put(copy);
    }

    internal void Delete(Db db, long id)
    {
        if (!db.Deleting.Add((Type, id))) return;
        var record = db.Get<T>(id);
        BeforeDelete(db, record);
        var references =
            from resource in db.Resources
            from field in resource.Fields
            let reference = field.Find<ReferencesAttribute>()
            where reference?.Target == Type
            // Cascades go first, since they may delete the records that would stand in the way.
            orderby reference.OnDelete != OnDelete.Cascade
            select (resource, field);
        foreach (var (resource, field) in references) resource.Release(db, field, id);
        db.Data.Remove<T>(id);
        AfterDelete(db, record);
    }

    private void CheckConstraints(Db db, T record)
    {
        var before = db.Data.Find<T>(record.Id);
        foreach (var field in Fields.Where(it => it.Find<ReferencesAttribute>() is not null))
        {
            var added = field.Ids(record).Except(before is null ? [] : field.Ids(before));
            if (added.Any(id => db.TargetOf(field).Find(db, id) is null))
            {
                throw Problem.Invalid(field.Key, "There is no such record.");
            }
        }
        var singles = Fields.Where(it => it.Find<UniqueAttribute>() is not null).Select(it => new[] { it });
        var sets = Type
            .GetCustomAttributes<UniqueAttribute>()
            .Select(unique => unique.Properties.Select(name => Fields.Single(it => it.Name == name)).ToArray());
        foreach (var set in singles.Concat(sets))
        {
            if (!db.All<T>().Any(other => other.Id != record.Id && set.All(it => it.Get(record)?.Equals(it.Get(other)) == true)))
            {
                continue;
            }
            var message = set.Length == 1 ? "Another record has this value." : "Another record has this combination.";
            throw new Problem(409, Problem.NeedsAttention, set.ToDictionary(it => it.Key, _ => new[] { message }));
        }
    }
}
