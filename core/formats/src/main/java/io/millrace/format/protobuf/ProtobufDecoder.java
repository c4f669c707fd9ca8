package io.millrace.format.protobuf;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import io.millrace.event.BadEventException;
import io.millrace.event.Event;
import io.millrace.event.Field;
import io.millrace.event.Slot;
import io.millrace.format.PlannedDecoder;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectMaps;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.io.IOException;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads one Protobuf message straight into the event's fields.
 *
 * <p>As in Druid, a field goes by its JSON name. A spec may also use the name in the .proto file.
 */
final class ProtobufDecoder extends PlannedDecoder {
  private final ProtobufTypeSource.Lookup types;
  private final @Nullable String timeField;
  private final byte[] input;
  private final ProtobufValues values;
  private final Event event;
  private final IdentityHashMap<Descriptor, Plan> plans = new IdentityHashMap<>();

  /** The way to read a field, of which all but the last make no objects. */
  private enum Way {
    TEXT,
    WHOLE,
    DOUBLE,
    STEP_IN,
    VALUE
  }

  private record Member(
      FieldDescriptor field, FieldDescriptor.Type type, Slot slot, Way way, Plan inner) {}

  /** The fields that something reads, by each tag that they can be written with. */
  private record Plan(Int2ObjectMap<Member> members, List<Default> defaults) {}

  /** The value of a field that its writer leaves out for being zero. */
  private record Default(Slot slot, Field value) {}

  ProtobufDecoder(
      ProtobufTypeSource.Lookup types,
      @Nullable String timeField,
      byte[] input,
      int maxDepth,
      Event event,
      Listener listener) {
    super(listener);
    this.types = types;
    this.timeField = timeField;
    this.input = input;
    this.event = event;
    values = new ProtobufValues(maxDepth);
  }

  @Override
  protected void readEvent(int from, int to) {
    try {
      CodedInputStream in = CodedInputStream.newInstance(input, from, to - from);
      Plan plan =
          plans.computeIfAbsent(
              types.of(input, from, to, in), type -> plan(type, event::names, event::find));
      event.clear();
      read(in, from, plan, 1);
    } catch (IOException | IndexOutOfBoundsException | DateTimeException | ArithmeticException e) {
      throw BadEventException.malformed(
          "the bytes are not a Protobuf message of the expected type");
    }
  }

  @Override
  protected void forgetPlans() {
    plans.clear();
  }

  /** {@code origin} is where in the input the stream started. */
  private void read(CodedInputStream in, int origin, Plan plan, int depth) throws IOException {
    for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
      Member member = plan.members.get(tag);
      if (member == null) {
        in.skipField(tag);
        continue;
      }
      Field field = member.slot.field;
      switch (member.way) {
        case TEXT -> {
          int length = in.readRawVarint32();
          int start = origin + in.getTotalBytesRead();
          in.skipRawBytes(length);
          field.setText(input, start, length);
          field.requireUtf8();
        }
        case WHOLE -> field.setLong(ProtobufValues.whole(in, member.type));
        case DOUBLE -> field.setDouble(in.readDouble());
        case STEP_IN -> {
          int outer = in.pushLimit(in.readRawVarint32());
          read(in, origin, member.inner, depth + 1);
          in.popLimit(outer);
        }
        case VALUE -> member.slot.set(values.next(in, member.field, tag, field.value(), depth));
      }
    }
    for (int i = 0; i < plan.defaults.size(); i++) {
      Default usual = plan.defaults.get(i);
      if (usual.slot.field.kind() == Field.Kind.NULL) {
        usual.slot.field.copy(usual.value);
        usual.slot.filled();
      }
    }
  }

  private Plan plan(
      Descriptor type, Predicate<String> isNamed, Function<String, @Nullable Slot> slots) {
    Int2ObjectMap<Member> members = new Int2ObjectOpenHashMap<>();
    List<Default> defaults = new ArrayList<>();
    for (FieldDescriptor field : type.getFields()) {
      Slot slot =
          slots.apply(
              isNamed.test(field.getName()) && !isNamed.test(field.getJsonName())
                  ? field.getName()
                  : field.getJsonName());
      if (slot != null) {
        Way way = way(field, slot);
        Plan inner =
            way == Way.STEP_IN
                ? plan(field.getMessageType(), name -> slot.child(name) != null, slot::child)
                : new Plan(Int2ObjectMaps.emptyMap(), List.of());
        // An event whose time was never set did not happen in 1970.
        if (ProtobufValues.omitsDefault(field) && !slot.field.name().equals(timeField)) {
          Field value = new Field("");
          value.set(ProtobufValues.defaultOf(field));
          defaults.add(new Default(slot, value));
        }
        IntStream.range(field.getNumber() << 3, (field.getNumber() + 1) << 3)
            .filter(tag -> ProtobufValues.fits(field, tag))
            .forEach(tag -> members.put(tag, new Member(field, field.getType(), slot, way, inner)));
      }
    }
    return new Plan(members, defaults);
  }

  private static Way way(FieldDescriptor field, Slot slot) {
    if (field.isRepeated() || !(slot.isDirect() || slot.isBranch())) {
      return Way.VALUE;
    }
    return switch (field.getType()) {
      case STRING -> Way.TEXT;
      case DOUBLE -> Way.DOUBLE;
      case INT32, SINT32, SFIXED32, UINT32, FIXED32, INT64, SINT64, SFIXED64 -> Way.WHOLE;
      case MESSAGE ->
          slot.isBranch() && !ProtobufValues.isWellKnown(field.getMessageType())
              ? Way.STEP_IN
              : Way.VALUE;
      default -> Way.VALUE;
    };
  }
}
