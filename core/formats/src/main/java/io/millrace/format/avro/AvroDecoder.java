package io.millrace.format.avro;

import io.millrace.event.BadEventException;
import io.millrace.event.Event;
import io.millrace.event.Field;
import io.millrace.event.Slot;
import io.millrace.format.PlannedDecoder;
import java.io.EOFException;
import java.io.IOException;
import java.util.IdentityHashMap;
import java.util.function.Function;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Reads one Avro record straight into the event's fields. */
final class AvroDecoder extends PlannedDecoder {
  private final AvroSchemaSource schemas;
  private final byte[] input;
  private final AvroValues values;
  private final Event event;
  private final Field unread = new Field("");
  private final IdentityHashMap<Schema, Member[]> plans = new IdentityHashMap<>();

  /** A field of a record, and the plans for the records that it can hold. */
  private record Member(
      Schema type, @Nullable Slot slot, IdentityHashMap<Schema, Member[]> plans) {}

  AvroDecoder(
      AvroSchemaSource schemas, byte[] input, AvroValues values, Event event, Listener listener) {
    super(listener);
    this.schemas = schemas;
    this.input = input;
    this.event = event;
    this.values = values;
  }

  @Override
  protected void readEvent(int from, int to) {
    read(schemas.lookup().of(input, from, to), from + schemas.prefixBytes(), to);
  }

  @Override
  protected void forgetPlans() {
    plans.clear();
  }

  private void read(Schema schema, int from, int to) {
    try {
      values.aim(from, to);
      Schema record = values.resolve(schema);
      if (record.getType() != Schema.Type.RECORD) {
        throw BadEventException.malformed("the Avro value is not a record");
      }
      Member[] members = plan(plans, record, event::find);
      event.clear();
      readMembers(members, 1);
      if (values.remaining() > 0) {
        throw new EOFException();
      }
    } catch (IOException
        | IndexOutOfBoundsException
        | UnsupportedOperationException
        | AvroRuntimeException e) {
      throw BadEventException.malformed(
          "the bytes are not an Avro record of the schema " + schema.getName());
    }
  }

  private void readMembers(Member[] members, int depth) throws IOException {
    for (Member member : members) {
      Schema type = values.resolve(member.type);
      Slot slot = member.slot;
      if (slot == null) {
        values.read(type, unread, depth);
      } else if (slot.isDirect()) {
        values.read(type, slot.field, depth);
      } else if (values.isKeyed(member.type)) {
        values.read(type, slot.field, depth);
        slot.set(AvroValues.keyed(type, slot.field.value()));
      } else if (slot.isBranch() && type.getType() == Schema.Type.RECORD) {
        readMembers(plan(member.plans, type, slot::child), depth + 1);
      } else {
        values.read(type, slot.field, depth);
        slot.filled();
      }
    }
  }

  private static Member[] plan(
      IdentityHashMap<Schema, Member[]> known,
      Schema record,
      Function<String, @Nullable Slot> slots) {
    Member[] members = known.get(record);
    if (members == null) {
      members =
          record.getFields().stream()
              .map(
                  field ->
                      new Member(
                          field.schema(), slots.apply(field.name()), new IdentityHashMap<>(1)))
              .toArray(Member[]::new);
      known.put(record, members);
    }
    return members;
  }
}
