package io.millrace.dialect.druid;

import com.google.common.base.Strings;
import io.millrace.morphline.hbase.HBaseColumn;
import io.millrace.pipeline.HBaseCluster;
import io.millrace.pipeline.Source;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.RequiredAccess;
import io.millrace.spec.SpecNode;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;

/** Reads the parts of a spec that are about HBase. */
final class HBaseSpecs {
  private HBaseSpecs() {}

  static HBaseCluster cluster(SpecNode spec) {
    SpecNode zookeeper = spec.get("zookeeper");
    if (!zookeeper.isPresent()) {
      zookeeper.needs(RequiredAccess.Kind.HOST, "hbase");
      return new HBaseCluster(null, spec.get("znode").parseIfPresent(Function.identity()));
    }
    String address = ExternalResources.zookeeper(zookeeper);
    int slash = address.indexOf('/');
    return new HBaseCluster(
        StringUtils.substringBefore(address, "/"),
        Strings.emptyToNull(spec.get("znode").text(slash < 0 ? "" : address.substring(slash))));
  }

  static Source.HBase scan(SpecNode source) {
    source.require("type").oneOf("hbase");
    SpecNode table = source.require("table");
    String name = table.text();
    String tables =
        name.startsWith("regex:")
            ? name.substring("regex:".length())
            : Pattern.quote(name.replaceFirst("^(literal:)?(default:)?", ""));
    return new Source.HBase(
        cluster(source),
        name,
        table.convert(() -> Pattern.compile(tables)).pattern(),
        source.get("columns").elements().stream()
            .map(column -> column.parse(HBaseColumn::parse))
            .toList());
  }
}
