package io.millrace.kudu;

import io.millrace.dialect.addax.AddaxWriter;
import io.millrace.pipeline.RowSink;
import io.millrace.pipeline.Sink;
import io.millrace.pipeline.Source;
import io.millrace.plugin.Plugins;
import io.millrace.spec.SinkType;
import io.millrace.spec.SpecNode;

/** A table. Without {@code upsert}, a row whose key it has is refused. */
public record KuduSink(TableAddress table, boolean upsert) implements Sink {
  @Override
  public RowSink open(Plugins plugins) {
    return new KuduRows(this);
  }

  @Override
  public boolean overwrites(Source source) {
    return upsert;
  }

  /** Reads its part of a spec. */
  public static final class Type implements SinkType {
    @Override
    public String type() {
      return "kudu";
    }

    @Override
    public Sink read(SpecNode spec) {
      spec.accept("batchSize", "bufferSize", "skipFail");
      return new KuduSink(
          TableAddress.read(spec, TableAddress.seconds(spec.setting("timeout"), 100)),
          !spec.get("writeMode").text("").equalsIgnoreCase("insert"));
    }
  }

  /** Reads Addax's writer, which has the same keys. */
  public static final class Addax implements AddaxWriter {
    @Override
    public String type() {
      return "kuduwriter";
    }

    @Override
    public Sink read(SpecNode parameter) {
      return new Type().read(parameter);
    }
  }
}
