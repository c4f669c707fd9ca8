package io.millrace.format.protobuf;

import com.google.common.base.Joiner;
import com.google.common.collect.Iterables;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.WireFormat;
import io.millrace.event.BadEventException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads Protobuf values as Druid shows them: enums by name, and the well-known types as in JSON.
 */
record ProtobufValues(int maxDepth) {
  /** Whether a tag's wire type is the one that a field is written with. Others are passed over. */
  static boolean fits(FieldDescriptor field, int tag) {
    int wireType = WireFormat.getTagWireType(tag);
    return wireType == field.getLiteType().getWireType()
        || (field.isPackable() && wireType == WireFormat.WIRETYPE_LENGTH_DELIMITED);
  }

  static boolean isWellKnown(Descriptor type) {
    return type.getFullName().startsWith("google.protobuf.");
  }

  /** What a field's value is after one more occurrence of it. */
  @SuppressWarnings("unchecked") // What there is so far was made here.
  @Nullable Object next(
      CodedInputStream in, FieldDescriptor field, int tag, @Nullable Object soFar, int depth)
      throws IOException {
    if (!field.isRepeated()) {
      return single(in, field, depth);
    }
    if (field.isMapField()) {
      Map<String, @Nullable Object> map =
          soFar == null ? new LinkedHashMap<>() : (Map<String, @Nullable Object>) soFar;
      Map<String, @Nullable Object> entry = members(in, field, depth);
      Descriptor type = field.getMessageType();
      map.put(
          String.valueOf(orDefault(entry, type.findFieldByNumber(1))),
          orDefault(entry, type.findFieldByNumber(2)));
      return map;
    }
    List<@Nullable Object> list =
        soFar == null ? new ArrayList<>() : (List<@Nullable Object>) soFar;
    if (WireFormat.getTagWireType(tag) == field.getLiteType().getWireType()) {
      list.add(single(in, field, depth));
      return list;
    }
    int outer = in.pushLimit(in.readRawVarint32());
    while (!in.isAtEnd()) {
      list.add(single(in, field, depth));
    }
    in.popLimit(outer);
    return list;
  }

  /**
   * Reads a field of a type that always fits a long. Druid would take a large uint32 for negative.
   */
  static long whole(CodedInputStream in, FieldDescriptor.Type type) throws IOException {
    return switch (type) {
      case INT32 -> in.readInt32();
      case SINT32 -> in.readSInt32();
      case SFIXED32 -> in.readSFixed32();
      case UINT32 -> Integer.toUnsignedLong(in.readUInt32());
      case FIXED32 -> Integer.toUnsignedLong(in.readFixed32());
      case SINT64 -> in.readSInt64();
      case SFIXED64 -> in.readSFixed64();
      default -> in.readInt64();
    };
  }

  private @Nullable Object single(CodedInputStream in, FieldDescriptor field, int depth)
      throws IOException {
    return switch (field.getType()) {
      case STRING -> in.readStringRequireUtf8();
      case DOUBLE -> Double.valueOf(in.readDouble());
      case FLOAT -> Float.valueOf(in.readFloat());
      case BOOL -> in.readBool();
      case BYTES -> in.readByteArray();
      case UINT64 -> unsigned(in.readUInt64());
      case FIXED64 -> unsigned(in.readFixed64());
      case ENUM -> name(field.getEnumType().findValueByNumberCreatingIfUnknown(in.readEnum()));
      case MESSAGE, GROUP -> plain(field.getMessageType(), members(in, field, depth));
      default -> Long.valueOf(whole(in, field.getType()));
    };
  }

  private Map<String, @Nullable Object> members(
      CodedInputStream in, FieldDescriptor holder, int depth) throws IOException {
    if (depth >= maxDepth) {
      throw BadEventException.tooDeep(maxDepth);
    }
    boolean group = holder.getType() == FieldDescriptor.Type.GROUP;
    int outer = group ? 0 : in.pushLimit(in.readRawVarint32());
    Map<String, @Nullable Object> members = new LinkedHashMap<>();
    for (int tag = in.readTag();
        tag != 0 && WireFormat.getTagWireType(tag) != WireFormat.WIRETYPE_END_GROUP;
        tag = in.readTag()) {
      FieldDescriptor field =
          holder.getMessageType().findFieldByNumber(WireFormat.getTagFieldNumber(tag));
      if (field != null && fits(field, tag)) {
        members.put(
            field.getJsonName(), next(in, field, tag, members.get(field.getJsonName()), depth + 1));
      } else {
        in.skipField(tag);
      }
    }
    if (!group) {
      in.checkLastTagWas(0);
      in.popLimit(outer);
    }
    if (!isWellKnown(holder.getMessageType())) {
      for (FieldDescriptor field : holder.getMessageType().getFields()) {
        if (omitsDefault(field)) {
          members.putIfAbsent(field.getJsonName(), defaultOf(field));
        }
      }
    }
    return members;
  }

  private static @Nullable Object plain(Descriptor type, Map<String, @Nullable Object> members) {
    if (!isWellKnown(type)) {
      return members;
    }
    return switch (type.getName()) {
      case "Timestamp" ->
          Instant.ofEpochSecond(number(members, "seconds"), number(members, "nanos")).toString();
      case "Duration" -> duration(number(members, "seconds"), number(members, "nanos"));
      case "Struct" -> members.getOrDefault("fields", Map.of());
      case "ListValue" -> members.getOrDefault("values", List.of());
      case "Value" -> Iterables.getLast(members.values(), null);
      case "FieldMask" ->
          Joiner.on(',').join(members.get("paths") instanceof List<?> paths ? paths : List.of());
      default ->
          type.getFile().getName().endsWith("/wrappers.proto")
              ? orDefault(members, type.findFieldByNumber(1))
              : members;
    };
  }

  private static String duration(long seconds, long nanos) {
    BigDecimal exact =
        BigDecimal.valueOf(seconds).add(BigDecimal.valueOf(nanos, 9)).stripTrailingZeros();
    return exact
            .setScale(Math.max(0, (exact.scale() + 2) / 3 * 3), RoundingMode.UNNECESSARY)
            .toPlainString()
        + "s";
  }

  private static long number(Map<String, @Nullable Object> members, String name) {
    return members.get(name) instanceof Long value ? value : 0;
  }

  private static @Nullable Object orDefault(
      Map<String, @Nullable Object> members, FieldDescriptor field) {
    if (members.containsKey(field.getJsonName())
        || field.getJavaType() == FieldDescriptor.JavaType.MESSAGE) {
      return members.get(field.getJsonName());
    }
    return defaultOf(field);
  }

  /** Whether a field that is not on the wire has its default, as a plain one of proto3 has. */
  static boolean omitsDefault(FieldDescriptor field) {
    return !field.isRepeated() && !field.hasPresence();
  }

  static @Nullable Object defaultOf(FieldDescriptor field) {
    Object value = field.getDefaultValue();
    if (value instanceof Integer whole) {
      return whole.longValue();
    }
    if (value instanceof EnumValueDescriptor constant) {
      return name(constant);
    }
    return value instanceof ByteString bytes ? bytes.toByteArray() : value;
  }

  private static @Nullable String name(EnumValueDescriptor constant) {
    return constant.getType().getFullName().equals("google.protobuf.NullValue")
        ? null
        : constant.getName();
  }

  private static Object unsigned(long bits) {
    return bits >= 0 ? (Object) bits : new BigDecimal(Long.toUnsignedString(bits));
  }
}
