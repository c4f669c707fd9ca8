package io.millrace.format.protobuf;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.common.base.Suppliers;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.InvalidProtocolBufferException;
import io.millrace.chunk.BadInputException;
import io.millrace.event.BadEventException;
import io.millrace.format.SchemaRegistryClient;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.SpecNode;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads where the types of Protobuf messages come from, and fetches them. */
final class ProtobufTypeSource {
  /** Asks the registry for a descriptor, though some give the text of a .proto file anyway. */
  private static final String SERIALIZED = "?format=serialized";

  /** Finds the type of each message. */
  interface Lookup {
    /** Moves {@code in}, which starts where the range does, past any framing. */
    Descriptor of(byte[] input, int from, int to, CodedInputStream in) throws IOException;
  }

  private ProtobufTypeSource() {}

  /** Reads a {@code protoBytesDecoder}. Each lookup remembers what it has fetched. */
  static Supplier<Lookup> read(SpecNode decoder) {
    SpecNode type = decoder.require("type");
    String name = decoder.get("protoMessageType").parseIfPresent(Function.identity());
    return switch (type.text()) {
      case "inline" -> {
        Descriptor inline =
            decoder
                .require("descriptorString")
                .parse(
                    text ->
                        ProtobufDescriptors.messageType(
                            Base64.getMimeDecoder().decode(text), name));
        yield () -> fixed(() -> inline);
      }
      case "file" -> {
        URI location = location(decoder.require("descriptor"));
        yield () -> fixed(Suppliers.memoize(() -> load(location, name)));
      }
      case "schema_registry" -> {
        SchemaRegistryClient registry = SchemaRegistryClient.read(decoder);
        yield () -> registered(SchemaRegistryClient.remembering(id -> lookUp(registry, id)));
      }
      default -> throw type.unsupported("decoder", "file, inline or schema_registry");
    };
  }

  private static URI location(SpecNode descriptor) {
    String text = descriptor.text();
    if (text.startsWith("http:") || text.startsWith("https:")) {
      return ExternalResources.http(descriptor);
    }
    String file =
        text.startsWith("file:")
            ? requireNonNullElse(
                ExternalResources.uri(descriptor, text).getPath(), text.substring("file:".length()))
            : text;
    return ExternalResources.file(descriptor, file).toUri();
  }

  private static Lookup fixed(Supplier<Descriptor> type) {
    return (input, from, to, in) -> type.get();
  }

  /** A message starts with Confluent's framing. */
  private static Lookup registered(IntFunction<FileDescriptor> byId) {
    return (input, from, to, in) -> {
      FileDescriptor file = byId.apply(SchemaRegistryClient.id(input, from, to, 0));
      in.skipRawBytes(SchemaRegistryClient.PREFIX_BYTES);
      // The path to the type through the file's nested types. An empty one means the first type.
      int steps = in.readSInt32();
      Descriptor type = file.getMessageTypes().get(steps == 0 ? 0 : in.readSInt32());
      for (int step = 1; step < steps; step++) {
        type = type.getNestedTypes().get(in.readSInt32());
      }
      return type;
    };
  }

  private static Descriptor load(URI uri, @Nullable String name) {
    try {
      byte[] bytes =
          uri.getScheme().equals("file")
              ? Files.readAllBytes(Path.of(uri))
              : SchemaRegistryClient.download(HttpRequest.newBuilder(uri));
      if (bytes == null) {
        throw new NoSuchFileException(uri.getPath());
      }
      return ProtobufDescriptors.messageType(bytes, name);
    } catch (IOException | IllegalArgumentException e) {
      throw new BadInputException(
          "cannot use the descriptor %s: %s"
              .formatted(
                  uri.getPath(),
                  e instanceof NoSuchFileException ? "it does not exist" : e.getMessage()));
    }
  }

  private static FileDescriptor lookUp(SchemaRegistryClient registry, int id) {
    Map<String, SchemaRegistryClient.Reference> references = new HashMap<>();
    BiFunction<String, SchemaRegistryClient.Entry, FileDescriptorProto> parse =
        (name, entry) -> {
          entry.uses().forEach(used -> references.put(used.name(), used));
          return parse(name, entry.schema());
        };
    ProtobufDescriptors linker =
        new ProtobufDescriptors(
            name ->
                references.containsKey(name)
                    ? parse.apply(name, registry.byReference(references.get(name), SERIALIZED))
                    : null);
    try {
      return linker.link(parse.apply("schema-" + id, registry.byId(id, SERIALIZED)));
    } catch (IllegalArgumentException e) {
      throw BadEventException.malformed(
          "the registry's schema " + id + " cannot be used: " + e.getMessage());
    }
  }

  private static FileDescriptorProto parse(String name, String schema) {
    // Base64 has none of the punctuation that every .proto file needs.
    if (CharMatcher.anyOf(";{").matchesAnyOf(schema)) {
      return ProtoText.parse(name, schema);
    }
    try {
      // A file is known by the name that imports it, whatever the registry calls it.
      return FileDescriptorProto.parseFrom(Base64.getDecoder().decode(schema)).toBuilder()
          .setName(name)
          .build();
    } catch (InvalidProtocolBufferException | IllegalArgumentException e) {
      throw new IllegalArgumentException("it is not Protobuf", e);
    }
  }
}
