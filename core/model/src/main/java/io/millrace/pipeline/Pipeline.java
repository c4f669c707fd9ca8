package io.millrace.pipeline;

import io.millrace.columns.Schema;
import io.millrace.event.Event;
import io.millrace.event.Flatten;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Where events come from, how they are read and changed, and where their rows go. */
public record Pipeline(
    String datasource,
    Source source,
    Format format,
    Transforms transforms,
    Columns columns,
    Tuning tuning,
    Destination destination) {
  /** For code that makes segments, which a pipeline with a sink never reaches. */
  public Destination.Segments segments() {
    return (Destination.Segments) destination;
  }

  public boolean hasSink() {
    return destination instanceof Sink;
  }

  /** Whether, as a stream, its rows can be queried before they are published. */
  public boolean canBeLive() {
    return !hasSink() && tuning.live() && tuning.partitioning() == null;
  }

  /** The field of an event's time. The rows of a sink have none. */
  public Optional<TimeField> time() {
    return destination instanceof Destination.Segments segments
        ? Optional.of(segments.time())
        : Optional.empty();
  }

  public boolean isTime(String field) {
    return destination instanceof Destination.Segments segments
        && segments.time().name().equals(field);
  }

  /** The columns that the spec lists. A block may add dimensions that it discovered. */
  public Schema schema() {
    TimeField time = segments().time();
    return new Schema(
        columns.dimensions().stream().map(Columns.DimensionRule::dimension).toList(),
        columns.metrics().stream().map(Columns.MetricRule::metric).toList(),
        columns.rollup(),
        new Schema.Timing(time.name(), time.format(), segments().buckets().query().json()));
  }

  /** The input fields that something reads by name. */
  public Set<String> inputFields() {
    Set<String> names = new LinkedHashSet<>();
    time().ifPresent(time -> names.add(time.name()));
    for (Columns.DimensionRule rule : columns.dimensions()) {
      names.add(rule.dimension().name());
      names.addAll(rule.coordinates());
    }
    columns.metrics().forEach(rule -> names.addAll(rule.inputs()));
    transforms.expressions().values().forEach(expression -> names.addAll(expression.inputs()));
    if (transforms.filter() != null) {
      names.addAll(transforms.filter().inputs());
    }
    return names;
  }

  /** An event with the fields that the pipeline reads. */
  public Event newEvent() {
    Columns.Discovery discovery = columns.discovery();
    return new Event(
        inputFields(),
        name -> discovery != null && !discovery.excluded().contains(name),
        transforms.morphline() == null ? format.flatten() : Flatten.NONE,
        tuning.limits().columns());
  }

  /** An event with the fields that are wanted of the input. A morphline may read any. */
  public Event newInputEvent() {
    MorphlineSpec morphline = transforms.morphline();
    if (format instanceof Format.Positional row) {
      return eventOfAny(name -> !row.excludes(name));
    }
    return morphline == null ? newEvent() : eventOfAny(name -> !morphline.takesBytes());
  }

  private Event eventOfAny(Predicate<String> wanted) {
    return new Event(List.of(), wanted, format.flatten(), tuning.limits().columns());
  }

  /** The same pipeline, with other input. */
  public Pipeline reading(Source input) {
    return new Pipeline(datasource, input, format, transforms, columns, tuning, destination);
  }

  public Pipeline tuned(Tuning other) {
    return new Pipeline(datasource, source, format, transforms, columns, other, destination);
  }

  /** The pipeline, adding what it can of its datasource's rejects. */
  public Pipeline replaying() {
    return new Pipeline(
        datasource,
        new Source.Rejects(),
        format,
        transforms,
        columns,
        tuning.appending(),
        destination);
  }
}
