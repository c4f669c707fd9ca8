package io.millrace.sketch;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.millrace.columns.Aggregate;
import io.millrace.columns.Aggregated;
import io.millrace.columns.Aggregator;
import io.millrace.columns.AggregatorSpec;
import io.millrace.columns.Metric;
import io.millrace.columns.StoredType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An aggregator that keeps a sketch of the field that {@code fieldName} names. */
public abstract class SketchAggregator implements Aggregator {
  private final List<String> types;
  private final SketchSettings largest;
  private final Map<String, StoredType> columnTypes;

  /**
   * The first of the {@code types} is the usual one. A stored sketch is shown by merging it into
   * one of the {@code largest} settings.
   */
  protected SketchAggregator(
      List<String> types, SketchSettings largest, String... otherColumnTypes) {
    this.types = types;
    this.largest = largest;
    columnTypes =
        Maps.toMap(Lists.asList(largest.columnType(), otherColumnTypes), type -> StoredType.SKETCH);
  }

  /** For {@link #read} to return. */
  protected static Reading reading(AggregatorSpec spec, SketchSettings settings, Input input) {
    spec.accept(
        "round",
        "shouldFinalize",
        "errorBoundsStdDev",
        "maxStreamLength",
        "finalizeAsBase64Binary");
    return new Reading(new Metric(spec.name(), settings), input, List.of(spec.text("fieldName")));
  }

  @Override
  public final String type() {
    return types.get(0);
  }

  @Override
  public final List<String> aliases() {
    return types.subList(1, types.size());
  }

  @Override
  public final Optional<Class<? extends Aggregate>> settings() {
    return Optional.of(largest.getClass());
  }

  @Override
  public final Map<String, StoredType> columnTypes() {
    return columnTypes;
  }

  @Override
  public @Nullable Object shown(Object value) {
    return largest.read(((Aggregated.Sketch) value).bytes()).summary();
  }
}
