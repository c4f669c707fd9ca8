package io.millrace.format.protobuf;

import com.google.common.base.Ascii;
import com.google.common.base.CaseFormat;
import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.EnumDescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto.Label;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.squareup.wire.schema.Field;
import com.squareup.wire.schema.Location;
import com.squareup.wire.schema.ProtoType;
import com.squareup.wire.schema.internal.parser.EnumElement;
import com.squareup.wire.schema.internal.parser.FieldElement;
import com.squareup.wire.schema.internal.parser.GroupElement;
import com.squareup.wire.schema.internal.parser.MessageElement;
import com.squareup.wire.schema.internal.parser.OneOfElement;
import com.squareup.wire.schema.internal.parser.ProtoFileElement;
import com.squareup.wire.schema.internal.parser.ProtoParser;
import com.squareup.wire.schema.internal.parser.TypeElement;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns the text of a .proto file into as much of a descriptor as decoding needs.
 *
 * <p>Wire only parses it. Protobuf's own linker resolves the names, as it does for any descriptor.
 */
public final class ProtoText {
  private ProtoText() {}

  /** Failures are {@link IllegalArgumentException}s. */
  public static FileDescriptorProto parse(String name, String text) {
    ProtoFileElement parsed;
    try {
      parsed = ProtoParser.Companion.parse(Location.get(name), text);
    } catch (IllegalStateException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
    FileDescriptorProto.Builder file =
        FileDescriptorProto.newBuilder()
            .setName(name)
            .setSyntax(Objects.toString(parsed.getSyntax(), "proto2"))
            .setPackage(Objects.toString(parsed.getPackageName(), ""))
            .addAllDependency(parsed.getImports());
    for (String imported : parsed.getPublicImports()) {
      file.addPublicDependency(file.getDependencyCount()).addDependency(imported);
    }
    for (TypeElement type : parsed.getTypes()) {
      if (type instanceof MessageElement message) {
        file.addMessageType(message(message));
      } else if (type instanceof EnumElement constants) {
        file.addEnumType(constants(constants));
      }
    }
    return file.build();
  }

  private static DescriptorProto message(MessageElement parsed) {
    DescriptorProto.Builder message = DescriptorProto.newBuilder().setName(parsed.getName());
    // A record's message indexes count the declared types, so those of maps and groups come last.
    for (TypeElement type : parsed.getNestedTypes()) {
      if (type instanceof MessageElement nested) {
        message.addNestedType(message(nested));
      } else if (type instanceof EnumElement constants) {
        message.addEnumType(constants(constants));
      }
    }
    // A registry that was given a descriptor spells out the entries of its maps.
    if (parsed.getOptions().stream()
        .anyMatch(
            option -> option.getName().equals("map_entry") && "true".equals(option.getValue()))) {
      message.getOptionsBuilder().setMapEntry(true);
    }
    addFields(message, parsed.getFields(), parsed.getGroups());
    for (OneOfElement choice : parsed.getOneOfs()) {
      int first = message.getFieldCount();
      addFields(message, choice.getFields(), choice.getGroups());
      for (int field = first; field < message.getFieldCount(); field++) {
        message.getFieldBuilder(field).setOneofIndex(message.getOneofDeclCount());
      }
      message.addOneofDeclBuilder().setName(choice.getName());
    }
    return message.build();
  }

  private static void addFields(
      DescriptorProto.Builder message, List<FieldElement> fields, List<GroupElement> groups) {
    for (FieldElement parsed : fields) {
      ProtoType type = ProtoType.get(parsed.getType());
      FieldDescriptorProto.Builder field =
          field(parsed.getName(), parsed.getTag(), parsed.getLabel());
      if (parsed.getJsonName() != null) {
        field.setJsonName(parsed.getJsonName());
      }
      if (type.getKeyType() != null && type.getValueType() != null) {
        String entry =
            CaseFormat.LOWER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, parsed.getName()) + "Entry";
        message
            .addNestedTypeBuilder()
            .setName(entry)
            .addField(typed(field("key", 1, null), type.getKeyType()))
            .addField(typed(field("value", 2, null), type.getValueType()))
            .getOptionsBuilder()
            .setMapEntry(true);
        message.addField(field.setLabel(Label.LABEL_REPEATED).setTypeName(entry));
      } else {
        message.addField(typed(field, type));
      }
    }
    for (GroupElement group : groups) {
      addFields(
          message.addNestedTypeBuilder().setName(group.getName()), group.getFields(), List.of());
      message.addField(
          field(Ascii.toLowerCase(group.getName()), group.getTag(), group.getLabel())
              .setType(FieldDescriptorProto.Type.TYPE_GROUP)
              .setTypeName(group.getName()));
    }
  }

  private static FieldDescriptorProto.Builder field(
      String name, int number, Field.@Nullable Label label) {
    return FieldDescriptorProto.newBuilder()
        .setName(name)
        .setNumber(number)
        .setProto3Optional(label == Field.Label.OPTIONAL)
        .setLabel(label == Field.Label.REPEATED ? Label.LABEL_REPEATED : Label.LABEL_OPTIONAL);
  }

  private static FieldDescriptorProto.Builder typed(
      FieldDescriptorProto.Builder field, ProtoType type) {
    return type.isScalar()
        ? field.setType(
            FieldDescriptorProto.Type.valueOf("TYPE_" + Ascii.toUpperCase(type.toString())))
        : field.setTypeName(type.toString());
  }

  private static EnumDescriptorProto constants(EnumElement parsed) {
    EnumDescriptorProto.Builder type = EnumDescriptorProto.newBuilder().setName(parsed.getName());
    parsed
        .getConstants()
        .forEach(each -> type.addValueBuilder().setName(each.getName()).setNumber(each.getTag()));
    return type.build();
  }
}
