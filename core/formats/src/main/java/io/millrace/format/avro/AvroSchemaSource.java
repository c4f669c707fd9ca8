package io.millrace.format.avro;

import com.google.common.base.Suppliers;
import io.millrace.chunk.Framing;
import io.millrace.event.BadEventException;
import io.millrace.format.SchemaRegistryClient;
import io.millrace.spec.SpecNode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Finds the schema that an Avro record was written with.
 *
 * @param prefixBytes how many bytes stand before the record itself
 */
record AvroSchemaSource(int prefixBytes, Lookup lookup) {
  /** Only a container file has the schema of its records. */
  static final AvroSchemaSource NONE =
      new AvroSchemaSource(
          0,
          (input, from, to) -> {
            throw BadEventException.malformed(
                "avro_ocf reads container files; for single records, use avro_stream");
          });

  /** Gives the schema of the record in a range. */
  interface Lookup {
    Schema of(byte[] input, int from, int to);
  }

  /** Reads an {@code avroBytesDecoder}. Each source remembers the ids that it has looked up. */
  static Supplier<AvroSchemaSource> read(SpecNode decoder) {
    SpecNode type = decoder.require("type");
    return switch (type.text()) {
      case "schema_inline" -> Suppliers.ofInstance(single(readSchema(decoder.require("schema"))));
      case "multiple_schemas_inline" -> {
        SpecNode listed = decoder.require("schemas");
        Map<Integer, Schema> schemas = new HashMap<>();
        for (String id : listed.keys()) {
          schemas.put(
              listed.get(id).convert(() -> Integer.valueOf(id)), readSchema(listed.get(id)));
        }
        yield () -> byId(1, id -> lookUp(schemas, id));
      }
      case "schema_registry" -> {
        SchemaRegistryClient registry = SchemaRegistryClient.read(decoder);
        yield () -> byId(0, id -> lookUp(registry, id));
      }
      default ->
          throw type.unsupported(
              "decoder", "schema_inline, multiple_schemas_inline or schema_registry");
    };
  }

  static Schema readSchema(SpecNode schema) {
    try {
      return new Schema.Parser()
          .parse(schema.json().isTextual() ? schema.text() : schema.json().toString());
    } catch (AvroRuntimeException | NullPointerException e) {
      throw schema.refusal("is not an Avro schema: " + BadEventException.excerpt(e.getMessage()));
    }
  }

  /** Records of a container file have the file's schema. */
  AvroSchemaSource within(@Nullable Framing framing) {
    return framing instanceof Framing.AvroRecords records
        ? single(parser().parse(records.schema()))
        : this;
  }

  private static AvroSchemaSource single(Schema schema) {
    return new AvroSchemaSource(0, (input, from, to) -> schema);
  }

  /** A record starts with the magic byte and an id. */
  private static AvroSchemaSource byId(int magic, IntFunction<Schema> byId) {
    IntFunction<Schema> known = SchemaRegistryClient.remembering(byId);
    return new AvroSchemaSource(
        SchemaRegistryClient.PREFIX_BYTES,
        (input, from, to) -> known.apply(SchemaRegistryClient.id(input, from, to, magic)));
  }

  private static Schema lookUp(Map<Integer, Schema> listed, int id) {
    Schema schema = listed.get(id);
    if (schema == null) {
      throw BadEventException.malformed("the spec has no schema of id " + id);
    }
    return schema;
  }

  private static Schema lookUp(SchemaRegistryClient registry, int id) {
    try {
      return parse(registry, registry.byId(id, ""), parser(), new HashSet<>());
    } catch (AvroRuntimeException e) {
      throw BadEventException.malformed("the registry's schema " + id + " is not Avro");
    }
  }

  private static Schema parse(
      SchemaRegistryClient registry,
      SchemaRegistryClient.Entry entry,
      Schema.Parser parser,
      Set<String> seen) {
    for (SchemaRegistryClient.Reference used : entry.uses()) {
      if (seen.add(used.name())) {
        parse(registry, registry.byReference(used, ""), parser, seen);
      }
    }
    return parser.parse(entry.schema());
  }

  /** What was written with a schema can be read with it, whatever its names and defaults are. */
  private static Schema.Parser parser() {
    return new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
  }
}
