package io.millrace.format.protobuf;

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
import io.millrace.pipeline.Format;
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
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Finds the type of a Protobuf message. */
public final class ProtobufTypeSource {
  /** Asks the registry for a descriptor, though some give the text of a .proto file anyway. */
  private static final String SERIALIZED = "?format=serialized";

  private final Format.ProtobufTypes types;
  private final Supplier<Descriptor> fixed = Suppliers.memoize(this::load);
  private final IntFunction<FileDescriptor> byId = SchemaRegistryClient.remembering(this::lookUp);

  public ProtobufTypeSource(Format.ProtobufTypes types) {
    this.types = types;
  }

  /**
   * The type of the message in a range, with {@code in}, which starts there, moved past any
   * framing.
   */
  public Descriptor of(byte[] input, int from, int to, CodedInputStream in) throws IOException {
    if (!(types instanceof Format.ProtobufTypes.Registered)) {
      return fixed.get();
    }
    FileDescriptor file = byId.apply(SchemaRegistryClient.id(input, from, to, 0));
    in.skipRawBytes(SchemaRegistryClient.PREFIX_BYTES);
    // The path to the type through the file's nested types. An empty one means the first type.
    int steps = in.readSInt32();
    Descriptor type = file.getMessageTypes().get(steps == 0 ? 0 : in.readSInt32());
    for (int step = 1; step < steps; step++) {
      type = type.getNestedTypes().get(in.readSInt32());
    }
    return type;
  }

  private Descriptor load() {
    if (types instanceof Format.ProtobufTypes.Inline inline) {
      return inline.type();
    }
    Format.ProtobufTypes.Located located = (Format.ProtobufTypes.Located) types;
    URI uri = located.descriptor();
    try {
      byte[] bytes =
          uri.getScheme().equals("file")
              ? Files.readAllBytes(Path.of(uri))
              : SchemaRegistryClient.download(HttpRequest.newBuilder(uri));
      if (bytes == null) {
        throw new NoSuchFileException(uri.getPath());
      }
      return ProtobufDescriptors.messageType(bytes, located.name());
    } catch (IOException | IllegalArgumentException e) {
      throw new BadInputException(
          "cannot use the descriptor %s: %s"
              .formatted(
                  uri.getPath(),
                  e instanceof NoSuchFileException ? "it does not exist" : e.getMessage()));
    }
  }

  private FileDescriptor lookUp(int id) {
    SchemaRegistryClient registry =
        new SchemaRegistryClient(((Format.ProtobufTypes.Registered) types).registry());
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
