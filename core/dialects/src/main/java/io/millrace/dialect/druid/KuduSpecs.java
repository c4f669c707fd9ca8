package io.millrace.dialect.druid;

import com.google.common.base.Splitter;
import io.millrace.dialect.addax.AddaxJob;
import io.millrace.pipeline.KuduTable;
import io.millrace.pipeline.Sink;
import io.millrace.pipeline.Source;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.RequiredAccess;
import io.millrace.spec.SpecNode;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the parts of a spec that are about Kudu. They have Addax's keys in every dialect. */
public final class KuduSpecs {
  private static final int MAX_SECONDS = 86_400;

  private KuduSpecs() {}

  public static Source.Kudu scan(SpecNode spec, int slices) {
    SpecNode where = spec.optional("where");
    return new Source.Kudu(
        table(spec, seconds(spec.setting("readTimeout"), 10)),
        AddaxJob.names(spec.optional("column")),
        AddaxJob.oneOrMore(where).stream()
            .map(SpecNode::text)
            .filter(text -> !text.isBlank())
            .toList(),
        range(spec, slices),
        seconds(spec.setting("scanTimeout"), 20));
  }

  public static Sink sink(SpecNode spec) {
    spec.accept("batchSize", "bufferSize", "skipFail");
    return new Sink.Kudu(
        table(spec, seconds(spec.setting("timeout"), 100)),
        !spec.get("writeMode").text("").equalsIgnoreCase("insert"));
  }

  private static Source.@Nullable KeyRange range(SpecNode spec, int slices) {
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
    return new Source.KeyRange(column.text(), from, upper.number(0, from, Long.MAX_VALUE), slices);
  }

  private static KuduTable table(SpecNode spec, Duration timeout) {
    spec.refuseIfSet("haveKerberos", "a login by keytab is not supported");
    spec.accept("kerberosPrincipal", "kerberosKeytabFilePath");
    SpecNode address = spec.require("masterAddress");
    List<String> masters =
        Splitter.on(',')
            .trimResults()
            .omitEmptyStrings()
            .splitToStream(address.text())
            .map(host -> ExternalResources.withPort(host, 7051))
            .toList();
    if (masters.isEmpty()) {
      throw address.refusal("names no master");
    }
    masters.forEach(master -> address.needs(RequiredAccess.Kind.HOST, master));
    return new KuduTable(masters, spec.require("table").text(), timeout);
  }

  private static Duration seconds(SpecNode spec, int usual) {
    return Duration.ofSeconds(spec.number(usual, 1, MAX_SECONDS));
  }
}
