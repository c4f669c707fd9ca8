package io.millrace.format.protobuf;

import com.google.common.collect.Lists;
import com.google.protobuf.AnyProto;
import com.google.protobuf.DescriptorProtos;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DurationProto;
import com.google.protobuf.EmptyProto;
import com.google.protobuf.FieldMaskProto;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.StructProto;
import com.google.protobuf.TimestampProto;
import com.google.protobuf.WrappersProto;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Links the files of a Protobuf schema. Failures are {@link IllegalArgumentException}s. */
public final class ProtobufDescriptors {
  private final Function<String, @Nullable FileDescriptorProto> files;
  private final Map<String, FileDescriptor> linked = new HashMap<>();
  private final Set<String> begun = new HashSet<>();

  ProtobufDescriptors(Function<String, @Nullable FileDescriptorProto> files) {
    this.files = files;
    Stream.of(
            AnyProto.getDescriptor(),
            DescriptorProtos.getDescriptor(),
            DurationProto.getDescriptor(),
            EmptyProto.getDescriptor(),
            FieldMaskProto.getDescriptor(),
            StructProto.getDescriptor(),
            TimestampProto.getDescriptor(),
            WrappersProto.getDescriptor())
        .forEach(known -> linked.put(known.getName(), known));
  }

  /**
   * A message type of what {@code protoc --descriptor_set_out} wrote, by its full or its own name.
   */
  public static Descriptor messageType(byte[] descriptorSet, @Nullable String name) {
    Map<String, FileDescriptorProto> files = new LinkedHashMap<>();
    try {
      FileDescriptorSet.parseFrom(descriptorSet)
          .getFileList()
          .forEach(file -> files.put(file.getName(), file));
    } catch (InvalidProtocolBufferException e) {
      throw new IllegalArgumentException(
          "not a descriptor set; make one with protoc --include_imports --descriptor_set_out", e);
    }
    ProtobufDescriptors linker = new ProtobufDescriptors(files::get);
    List<Descriptor> types =
        files.keySet().stream()
            .filter(file -> !file.startsWith("google/protobuf/"))
            .flatMap(file -> linker.link(file).getMessageTypes().stream())
            .flatMap(ProtobufDescriptors::withNested)
            .toList();
    return types.stream()
        .filter(
            type -> name == null || name.equals(type.getFullName()) || name.equals(type.getName()))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "the descriptor has no message type %s, only %s"
                        .formatted(name, Lists.transform(types, Descriptor::getFullName))));
  }

  FileDescriptor link(FileDescriptorProto file) {
    try {
      return FileDescriptor.buildFrom(
          file,
          file.getDependencyList().stream().map(this::link).toArray(FileDescriptor[]::new),
          true);
    } catch (DescriptorValidationException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }

  private FileDescriptor link(String name) {
    FileDescriptor known = linked.get(name);
    if (known == null) {
      FileDescriptorProto file = begun.add(name) ? files.apply(name) : null;
      if (file == null) {
        throw new IllegalArgumentException(
            "the descriptor lacks " + name + ", which it imports; give protoc --include_imports");
      }
      known = link(file);
      linked.put(name, known);
    }
    return known;
  }

  private static Stream<Descriptor> withNested(Descriptor type) {
    return Stream.concat(
        Stream.of(type), type.getNestedTypes().stream().flatMap(ProtobufDescriptors::withNested));
  }
}
