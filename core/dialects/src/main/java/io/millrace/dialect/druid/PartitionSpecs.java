package io.millrace.dialect.druid;

import io.millrace.columns.Partitioning;
import io.millrace.pipeline.Columns;
import io.millrace.pipeline.Spelling;
import io.millrace.spec.SpecNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads how rows are divided among segments, under any of the names that Druid has had for it. */
public record PartitionSpecs(SpecNode tuning) {
  private static final int DEFAULT_MAX_ROWS = 5_000_000;

  public int maxRows() {
    long rows = DEFAULT_MAX_ROWS;
    for (SpecNode parent : List.of(tuning, tuning.get("partitionsSpec"))) {
      for (String key :
          List.of(
              "maxPartitionSize",
              "maxRowsPerSegment",
              "targetPartitionSize",
              "targetRowsPerSegment")) {
        long given = positive(parent.setting(key));
        rows = given > 0 ? given : rows;
      }
    }
    return (int) rows;
  }

  public @Nullable Partitioning partitioning(Columns columns, boolean stream) {
    SpecNode spec = tuning.get("partitionsSpec");
    spec.accept("maxTotalRows", "assumeGrouped", "maxRowsInMemory");
    spec.get("partitionFunction").oneOf("murmur3_32_abs");
    int shards =
        (int) Math.max(positive(tuning.setting("numShards")), positive(spec.setting("numShards")));
    SpecNode listed =
        spec.get("partitionDimensions").isPresent()
            ? spec.get("partitionDimensions")
            : tuning.get("partitionDimensions");
    tuning.accept("partitionDimensions");
    boolean perfect = tuning.get("forceGuaranteedRollup").flag(false) || shards > 0;
    SpecNode type = spec.get("type");
    Partitioning partitioning =
        switch (type.text(perfect ? "hashed" : "dynamic")) {
          case "dynamic" -> null;
          case "hashed" -> new Partitioning.Hashed(dimensions(listed.elements(), columns), shards);
          case "range" ->
              ranged(
                  spec.require("partitionDimensions"),
                  spec.require("partitionDimensions").elements(),
                  columns,
                  false);
          case "single_dim" -> single(spec, columns);
          default -> throw type.unsupported("partitioning", "dynamic, hashed, single_dim or range");
        };
    if (stream && partitioning != null) {
      spec.warn("has no effect on a stream, whose segments are cut as its rows come");
    }
    return stream ? null : partitioning;
  }

  /** A Hadoop task could leave the choice to Druid, which took one that it could cut evenly. */
  private static Partitioning single(SpecNode spec, Columns columns) {
    SpecNode named = spec.get("partitionDimension");
    if (named.isPresent() || columns.dimensions().isEmpty()) {
      return ranged(named, List.of(spec.require("partitionDimension")), columns, true);
    }
    return new Partitioning.Ranged(List.of(columns.dimensions().get(0).dimension().name()), true);
  }

  private static Partitioning ranged(
      SpecNode owner, List<SpecNode> names, Columns columns, boolean single) {
    if (names.isEmpty()) {
      throw owner.refusal("needs at least one dimension");
    }
    return new Partitioning.Ranged(dimensions(names, columns), single);
  }

  private static List<String> dimensions(List<SpecNode> names, Columns columns) {
    List<String> stored =
        columns.dimensions().stream().map(rule -> rule.dimension().name()).toList();
    for (SpecNode name : names) {
      boolean discoverable =
          columns.discovery() != null && !columns.discovery().excluded().contains(name.text());
      if (!stored.contains(name.text()) && !discoverable) {
        throw name.refusal(
            "\"%s\" is not one of the dimensions%s"
                .formatted(name.text(), Spelling.hint(name.text(), stored)));
      }
    }
    return names.stream().map(SpecNode::text).toList();
  }

  /** Druid writes -1 for "not set". */
  private static long positive(SpecNode number) {
    return Math.max(0, number.number(-1, -1, Integer.MAX_VALUE));
  }
}
