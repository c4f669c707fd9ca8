package io.millrace.dialect.druid;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import io.millrace.event.BadEventException;
import io.millrace.format.protobuf.ProtobufDescriptors;
import io.millrace.pipeline.Format;
import io.millrace.pipeline.SchemaRegistryConfig;
import io.millrace.pipeline.Secret;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.SpecNode;
import java.net.URI;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;

/** Reads where the schemas of Avro and Protobuf come from. */
final class SchemaSpecs {
  private SchemaSpecs() {}

  static Format.AvroSchemas avro(SpecNode decoder) {
    SpecNode type = decoder.require("type");
    return switch (type.text()) {
      case "schema_inline" -> new Format.AvroSchemas.Single(avroSchema(decoder.require("schema")));
      case "multiple_schemas_inline" -> {
        SpecNode listed = decoder.require("schemas");
        Map<Integer, Schema> byId = new HashMap<>();
        listed
            .keys()
            .forEach(
                id ->
                    byId.put(
                        listed.get(id).convert(() -> Integer.valueOf(id)),
                        avroSchema(listed.get(id))));
        yield new Format.AvroSchemas.Listed(byId);
      }
      case "schema_registry" -> new Format.AvroSchemas.Registered(registry(decoder));
      default ->
          throw type.unsupported(
              "decoder", "schema_inline, multiple_schemas_inline or schema_registry");
    };
  }

  static Schema avroSchema(SpecNode schema) {
    try {
      return new Schema.Parser()
          .parse(schema.json().isTextual() ? schema.text() : schema.json().toString());
    } catch (AvroRuntimeException | NullPointerException e) {
      throw schema.refusal("is not an Avro schema: " + BadEventException.excerpt(e.getMessage()));
    }
  }

  static Format.ProtobufTypes protobuf(SpecNode decoder, Path base) {
    SpecNode type = decoder.require("type");
    String name = decoder.get("protoMessageType").parseIfPresent(Function.identity());
    return switch (type.text()) {
      case "inline" ->
          new Format.ProtobufTypes.Inline(
              decoder
                  .require("descriptorString")
                  .parse(
                      text ->
                          ProtobufDescriptors.messageType(
                              Base64.getMimeDecoder().decode(text), name)));
      case "file" ->
          new Format.ProtobufTypes.Located(location(decoder.require("descriptor"), base), name);
      case "schema_registry" -> new Format.ProtobufTypes.Registered(registry(decoder));
      default -> throw type.unsupported("decoder", "file, inline or schema_registry");
    };
  }

  private static URI location(SpecNode descriptor, Path base) {
    String text = descriptor.text();
    if (text.startsWith("http:") || text.startsWith("https:")) {
      return ExternalResources.http(descriptor);
    }
    String file =
        text.startsWith("file:")
            ? requireNonNullElse(
                ExternalResources.uri(descriptor, text).getPath(), text.substring("file:".length()))
            : text;
    return ExternalResources.file(descriptor, file, base).toUri();
  }

  private static SchemaRegistryConfig registry(SpecNode decoder) {
    decoder.accept("capacity");
    List<SpecNode> listed = decoder.get("urls").elements();
    List<URI> urls =
        (listed.isEmpty() ? List.of(decoder.require("url")) : listed)
            .stream()
                .flatMap(
                    node ->
                        Splitter.on(',')
                            .splitToStream(node.text())
                            .map(address -> ExternalResources.http(node, address)))
                .toList();
    Map<String, Secret> config = ExternalResources.secrets(decoder.get("config"));
    Secret userInfo =
        urls.get(0).getUserInfo() == null ? null : new Secret.Literal(urls.get(0).getUserInfo());
    for (Map.Entry<String, Secret> setting : config.entrySet()) {
      if (setting.getKey().endsWith("basic.auth.user.info")) {
        userInfo = setting.getValue();
      } else if (!setting.getKey().endsWith("basic.auth.credentials.source")) {
        decoder
            .get("config")
            .warn(
                setting.getKey()
                    + " has no effect: only basic.auth.user.info has, and TLS uses the JVM's trust store");
      }
    }
    return new SchemaRegistryConfig(
        urls, userInfo, ExternalResources.secrets(decoder.get("headers")));
  }
}
