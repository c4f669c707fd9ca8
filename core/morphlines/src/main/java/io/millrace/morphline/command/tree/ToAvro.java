package io.millrace.morphline.command.tree;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigValueFactory;
import io.millrace.morphline.host.BaseCommand;
import io.millrace.morphline.host.Site;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.IndexedRecord;
import org.jspecify.annotations.Nullable;
import org.kitesdk.morphline.api.Command;
import org.kitesdk.morphline.api.MorphlineContext;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.avro.ToAvroBuilder;
import org.kitesdk.morphline.base.Fields;

/**
 * Kite's command, with two repairs for current Avro: the schema is parsed leniently, and enums hold
 * symbols, since the writer no longer takes strings for them.
 */
public final class ToAvro extends BaseCommand {
  private static final String SCHEMA_FIELD = "_toAvro_schema";

  private final @Nullable Schema schema;
  private final Command kite;
  private @Nullable Record converted;

  public ToAvro(Site site) {
    super(site);
    Config config = getConfig();
    if (Stream.of("schemaFile", "schemaString", "schemaField").filter(config::hasPath).count()
        > 1) {
      throw new IllegalArgumentException(
          "give only one of schemaFile, schemaString and schemaField");
    }
    schema = AvroSchemas.read(site, getConfigs(), "schema");
    Config forKite =
        schema == null
            ? config
            : config
                .withoutPath("schemaFile")
                .withoutPath("schemaString")
                .withValue("schemaField", ConfigValueFactory.fromAnyRef(SCHEMA_FIELD));
    kite =
        new ToAvroBuilder()
            .build(forKite, this, new Catcher(), new MorphlineContext.Builder().build());
  }

  @Override
  protected boolean doProcess(Record input) {
    if (schema != null) {
      input.put(SCHEMA_FIELD, schema);
    }
    try {
      if (!kite.process(input)) {
        return false;
      }
    } finally {
      input.removeAll(SCHEMA_FIELD);
    }
    Record output = requireNonNull(converted);
    output.removeAll(SCHEMA_FIELD);
    IndexedRecord datum = (IndexedRecord) output.getFirstValue(Fields.ATTACHMENT_BODY);
    output.replaceValues(Fields.ATTACHMENT_BODY, withSymbols(datum, datum.getSchema()));
    return super.doProcess(output);
  }

  private static @Nullable Object withSymbols(@Nullable Object value, Schema schema) {
    Schema type = schema.isUnion() ? branch(value, schema) : schema;
    if (value instanceof String name && type.getType() == Schema.Type.ENUM) {
      return new GenericData.EnumSymbol(type, name);
    }
    if (value instanceof IndexedRecord record) {
      GenericData.Record copy = new GenericData.Record(record.getSchema());
      record
          .getSchema()
          .getFields()
          .forEach(
              field -> copy.put(field.pos(), withSymbols(record.get(field.pos()), field.schema())));
      return copy;
    }
    if (value instanceof List<?> list && type.getType() == Schema.Type.ARRAY) {
      return list.stream().map(element -> withSymbols(element, type.getElementType())).toList();
    }
    if (value instanceof Map<?, ?> map && type.getType() == Schema.Type.MAP) {
      Map<Object, @Nullable Object> copy = new LinkedHashMap<>();
      map.forEach((key, member) -> copy.put(key, withSymbols(member, type.getValueType())));
      return copy;
    }
    return value;
  }

  /** The branch that decides whether a value holds symbols, or the union itself if none does. */
  private static Schema branch(@Nullable Object value, Schema union) {
    Predicate<Schema> fits =
        type ->
            switch (type.getType()) {
              case ENUM ->
                  value instanceof String name
                      && type.hasEnumSymbol(name)
                      && union.getIndexNamed("string") == null;
              case ARRAY -> value instanceof List;
              case MAP -> value instanceof Map;
              default -> false;
            };
    return union.getTypes().stream().filter(fits).findFirst().orElse(union);
  }

  private final class Catcher implements Command {
    @Override
    public boolean process(Record record) {
      converted = record;
      return true;
    }

    @Override
    public void notify(Record notification) {}

    @Override
    public Command getParent() {
      return kite;
    }
  }
}
