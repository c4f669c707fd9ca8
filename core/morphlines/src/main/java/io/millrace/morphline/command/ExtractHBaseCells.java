package io.millrace.morphline.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.ngdata.hbaseindexer.parse.ByteArrayValueMapper;
import com.typesafe.config.Config;
import io.millrace.morphline.Access;
import io.millrace.morphline.hbase.CellTypes;
import io.millrace.morphline.hbase.HBaseColumn;
import io.millrace.morphline.hbase.HBaseRow;
import io.millrace.morphline.host.BaseCommand;
import io.millrace.morphline.host.Choices;
import io.millrace.morphline.host.Compilation;
import io.millrace.morphline.host.PluginClasses;
import io.millrace.morphline.host.Site;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import org.kitesdk.morphline.api.MorphlineRuntimeException;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Configs;
import org.kitesdk.morphline.base.Fields;
import org.kitesdk.morphline.stdio.AbstractParser;

/** Moves the cells of an attached {@link HBaseRow} into fields. */
final class ExtractHBaseCells extends BaseCommand {
  private enum Source {
    value,
    qualifier
  }

  private final List<Mapping> mappings = new ArrayList<>();

  ExtractHBaseCells(Site site) {
    super(site);
    for (Config mapping : getConfigs().getConfigList(getConfig(), "mappings")) {
      mappings.add(new Mapping(site.compilation(), mapping));
    }
    validateArguments();
  }

  @Override
  protected boolean doProcess(Record record) {
    if (!(record.getFirstValue(Fields.ATTACHMENT_BODY) instanceof HBaseRow row)) {
      throw new MorphlineRuntimeException("the attachment is not an HBase row");
    }
    AbstractParser.removeAttachments(record);
    for (Mapping mapping : mappings) {
      mapping.apply(row, record);
    }
    return super.doProcess(record);
  }

  private static final class Mapping {
    private final HBaseColumn column;
    private final @Nullable String outputField;
    private final List<String> outputFields;
    private final ByteArrayValueMapper mapper;
    private final Source source;

    Mapping(Compilation compilation, Config config) {
      Configs parameters = new Configs();
      column = HBaseColumn.parse(parameters.getString(config, "inputColumn"));
      outputField = parameters.getString(config, "outputField", null);
      outputFields = parameters.getStringList(config, "outputFields", List.of());
      String type = parameters.getString(config, "type", "byte[]");
      source = Choices.of(parameters, config, "source", Source.value);
      parameters.validateArguments(config);
      if ((outputField == null) == outputFields.isEmpty()) {
        throw new IllegalArgumentException("a mapping needs either outputField or outputFields");
      }
      if (source == Source.qualifier && !column.isPrefix()) {
        throw new IllegalArgumentException(
            "source `qualifier` needs an inputColumn that ends in *");
      }
      mapper = CellTypes.named(type).orElseGet(() -> pluginMapper(compilation, type));
      compilation.reads(column);
    }

    private static ByteArrayValueMapper pluginMapper(Compilation compilation, String name) {
      Class<? extends ByteArrayValueMapper> type =
          compilation
              .plugins()
              .find(name, ByteArrayValueMapper.class)
              .orElseThrow(
                  () ->
                      new IllegalArgumentException(
                          "`" + name + "` is neither a type nor a mapper class"));
      compilation.require(Access.Kind.PLUGIN, name);
      return PluginClasses.instantiate(type);
    }

    void apply(HBaseRow row, Record record) {
      int index = 0;
      for (HBaseRow.Cell cell : column.select(row)) {
        String field = fieldFor(cell, index++);
        if (field.isEmpty()) {
          continue;
        }
        try {
          record
              .getFields()
              .putAll(field, mapper.map(source == Source.value ? cell.value() : cell.qualifier()));
        } catch (IllegalArgumentException e) {
          throw new MorphlineRuntimeException(
              "cannot read " + column.family() + ":" + new String(cell.qualifier(), UTF_8), e);
        }
      }
    }

    /** Empty for a cell that is left out. */
    private String fieldFor(HBaseRow.Cell cell, int index) {
      if (outputField == null) {
        return index < outputFields.size() ? outputFields.get(index) : "";
      }
      return outputField.endsWith("*")
          ? StringUtils.chop(outputField)
              + new String(cell.qualifier(), UTF_8).substring(column.qualifier().length())
          : outputField;
    }
  }
}
