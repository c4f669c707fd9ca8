package io.millrace.dialect.druid;

import com.google.common.base.Strings;
import io.millrace.morphline.hbase.CellTypes;
import io.millrace.morphline.hbase.HBaseColumn;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.HBaseCluster;
import io.millrace.pipeline.Source;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.RequiredAccess;
import io.millrace.spec.SpecNode;
import java.util.ArrayList;
import java.util.List;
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

  static Format format(SpecNode spec) {
    spec.get("type").oneOf("hbase");
    List<Format.CellField> fields = new ArrayList<>();
    for (SpecNode field : spec.get("fields").elements()) {
      SpecNode type = field.get("type");
      if (CellTypes.named(type.text("string")).isEmpty()) {
        throw type.unsupported(
            "type", "string, int, long, short, float, double, boolean, bigdecimal or byte[]");
      }
      fields.add(
          new Format.CellField(
              field.require("name").text(),
              field.require("column").parse(HBaseColumn::parse),
              field.get("source").oneOf("value", "qualifier").equals("qualifier"),
              type.text("string")));
    }
    return new Format.TableRows(
        spec.get("keyField").text("id"),
        spec.get("keyFormat").oneOf("string", "hex").equals("hex"),
        spec.get("eventPer").oneOf("row", "cell").equals("cell"),
        spec.get("rowField").parseIfPresent(Function.identity()),
        spec.get("familyField").parseIfPresent(Function.identity()),
        spec.get("tableField").parseIfPresent(Function.identity()),
        fields);
  }
}
