package io.millrace.kudu;

import io.millrace.dialect.addax.AddaxReader;
import io.millrace.dialect.addax.AddaxValues;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;
import io.millrace.source.BatchInput;
import io.millrace.source.BatchSource;
import io.millrace.source.ConnectorContext;
import io.millrace.spec.SourceType;
import io.millrace.spec.SpecNode;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a table that pass every condition. With no columns listed, it has all. It has Addax's
 * keys in every dialect.
 */
public record KuduSource(
    TableAddress table,
    List<String> columns,
    List<String> where,
    @Nullable KeyRange range,
    Duration scanTimeout)
    implements BatchSource {
  /** Both bounds are inside it. */
  record KeyRange(String column, long lower, long upper, int slices) {}

  @Override
  public Content content() {
    return Content.ROWS;
  }

  @Override
  public BatchInput open(Pipeline pipeline, ConnectorContext context) {
    return new KuduInput(pipeline, this);
  }

  /** Reads its part of a spec. */
  public static final class Type implements SourceType {
    @Override
    public String type() {
      return "kudu";
    }

    @Override
    public Source read(SpecNode source) {
      return scan(source, 1);
    }
  }

  /** Reads Addax's reader. */
  public static final class Addax implements AddaxReader {
    @Override
    public String type() {
      return "kudureader";
    }

    @Override
    public Parts read(SpecNode parameter, int channels) {
      return Parts.typed(scan(parameter, channels), List.of());
    }
  }

  private static KuduSource scan(SpecNode spec, int slices) {
    SpecNode where = spec.optional("where");
    return new KuduSource(
        TableAddress.read(spec, TableAddress.seconds(spec.setting("readTimeout"), 10)),
        AddaxValues.names(spec.optional("column")),
        AddaxValues.oneOrMore(where).stream()
            .map(SpecNode::text)
            .filter(text -> !text.isBlank())
            .toList(),
        readRange(spec, slices),
        TableAddress.seconds(spec.setting("scanTimeout"), 20));
  }

  private static @Nullable KeyRange readRange(SpecNode spec, int slices) {
    SpecNode column = spec.optional("splitPk");
    SpecNode lower = spec.optional("lowerBound");
    SpecNode upper = spec.optional("upperBound");
    if (!Stream.of(column, lower, upper).allMatch(SpecNode::isPresent)) {
      Stream.of(lower, upper)
          .filter(SpecNode::isPresent)
          .forEach(bound -> bound.warn("has no effect without splitPk and the other bound"));
      return null;
    }
    long from = lower.number(0, Long.MIN_VALUE, Long.MAX_VALUE);
    return new KeyRange(column.text(), from, upper.number(0, from, Long.MAX_VALUE), slices);
  }
}
