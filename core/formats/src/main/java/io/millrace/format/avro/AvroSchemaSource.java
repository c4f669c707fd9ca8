package io.millrace.format.avro;

import io.millrace.chunk.Framing;
import io.millrace.event.BadEventException;
import io.millrace.format.SchemaRegistryClient;
import io.millrace.pipeline.Format;
import java.util.HashSet;
import java.util.Set;
import java.util.function.IntFunction;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Finds the schema that an Avro record was written with. */
public final class AvroSchemaSource {
  private final Format.AvroSchemas schemas;
  private final IntFunction<Schema> byId = SchemaRegistryClient.remembering(this::lookUp);

  public AvroSchemaSource(Format.AvroSchemas schemas) {
    this.schemas = schemas;
  }

  /** Records of a container file have the file's schema. */
  public AvroSchemaSource within(@Nullable Framing framing) {
    return framing instanceof Framing.AvroRecords records
        ? new AvroSchemaSource(new Format.AvroSchemas.Single(parser().parse(records.schema())))
        : this;
  }

  /** How many bytes stand before the record itself. */
  int prefixBytes() {
    return schemas instanceof Format.AvroSchemas.Single ? 0 : SchemaRegistryClient.PREFIX_BYTES;
  }

  public Schema of(byte[] input, int from, int to) {
    if (schemas instanceof Format.AvroSchemas.Single single) {
      return single.schema();
    }
    if (schemas instanceof Format.AvroSchemas.InFile) {
      throw BadEventException.malformed(
          "avro_ocf reads container files; for single records, use avro_stream");
    }
    return byId.apply(
        SchemaRegistryClient.id(
            input, from, to, schemas instanceof Format.AvroSchemas.Listed ? 1 : 0));
  }

  private Schema lookUp(int id) {
    if (schemas instanceof Format.AvroSchemas.Registered registered) {
      SchemaRegistryClient registry = new SchemaRegistryClient(registered.registry());
      try {
        return parse(registry, registry.byId(id, ""), parser(), new HashSet<>());
      } catch (AvroRuntimeException e) {
        throw BadEventException.malformed("the registry's schema " + id + " is not Avro");
      }
    }
    Schema listed = ((Format.AvroSchemas.Listed) schemas).byId().get(id);
    if (listed == null) {
      throw BadEventException.malformed("the spec has no schema of id " + id);
    }
    return listed;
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
