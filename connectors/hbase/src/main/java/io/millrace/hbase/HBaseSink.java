package io.millrace.hbase;

import io.millrace.pipeline.RowSink;
import io.millrace.pipeline.Sink;
import io.millrace.pipeline.Source;
import io.millrace.plugin.Plugins;
import io.millrace.spec.SinkType;
import io.millrace.spec.SpecNode;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A table whose rows are keyed by a field. A field that is not named {@code family:qualifier} goes
 * in the given family.
 */
public record HBaseSink(
    HBaseCluster cluster, String table, String keyField, @Nullable String family) implements Sink {
  @Override
  public RowSink open(Plugins plugins) {
    return new HBaseRows(this);
  }

  @Override
  public boolean overwrites(Source source) {
    return !(source instanceof HBaseSource scan && scan.reads(table));
  }

  /** Reads its part of a spec. */
  public static final class Type implements SinkType {
    @Override
    public String type() {
      return "hbase";
    }

    @Override
    public Sink read(SpecNode sink) {
      return new HBaseSink(
          HBaseCluster.read(sink),
          sink.require("table").text(),
          sink.get("keyField").text("id"),
          sink.get("family").parseIfPresent(Function.identity()));
    }
  }
}
