import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Scanner;
import java.util.Set;
import java.util.function.LongFunction;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.MemoryRecords;
import org.apache.kafka.common.record.MemoryRecordsBuilder;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.ProduceRequest;
import org.apache.kafka.common.requests.RequestHeader;

/**
 * Pace FILE TIME_AT TIME_PATTERN EVENTS_PER_TICK TOPIC BROKER...: creates the topic on each broker,
 * and prints "ready". Then for each number on stdin it sends so many ticks, ten a second, and
 * prints when each was sent.
 *
 * <p>The file's events each follow their length, and are used again when they run out. Each gets a
 * new time, written over its old one. One request is made for all the brokers, since a producer for
 * each would take CPU from the systems that are measured.
 */
public class Pace {
  private static final int TICK_MILLIS = 100;
  private static final int PARTITIONS = 2;
  private static final int ONE_LATE_IN = 100;
  private static final int LATEST_MILLIS = 2 * 3_600_000;
  private static final RequestHeader HEADER =
      new RequestHeader(ApiKeys.PRODUCE, (short) 9, "pace", 1);

  private final Random random = new Random(1);
  private final ByteBuffer events;
  private final int timeAt;
  private final LongFunction<String> format;
  private final int perTick;
  private final String topic;

  Pace(String[] args) throws IOException {
    try (FileChannel file = FileChannel.open(Path.of(args[0]))) {
      events = file.map(FileChannel.MapMode.READ_ONLY, 0, file.size());
    }
    timeAt = Integer.parseInt(args[1]);
    format = args[2].equals("millis") ? Long::toString : formatOf(args[2]);
    perTick = Integer.parseInt(args[3]);
    topic = args[4];
  }

  public static void main(String[] args) throws Exception {
    Pace pace = new Pace(args);
    List<Socket> brokers = new ArrayList<>();
    for (String address : List.of(args).subList(5, args.length)) {
      try (Admin admin = Admin.create(Map.of("bootstrap.servers", address))) {
        admin.createTopics(List.of(new NewTopic(pace.topic, PARTITIONS, (short) 1))).all().get();
      }
      Socket broker = new Socket(address.split(":")[0], Integer.parseInt(address.split(":")[1]));
      broker.setTcpNoDelay(true);
      brokers.add(broker);
    }
    System.out.println("ready");
    for (Scanner orders = new Scanner(System.in); orders.hasNextInt(); ) {
      long due = System.currentTimeMillis();
      for (int left = orders.nextInt(); left > 0; left--) {
        due += TICK_MILLIS;
        ByteBuffer request = pace.request(due);
        Thread.sleep(Math.max(0, due - System.currentTimeMillis()));
        System.out.println(System.currentTimeMillis());
        send(request, brokers);
      }
    }
  }

  private static LongFunction<String> formatOf(String pattern) {
    DateTimeFormatter format = DateTimeFormatter.ofPattern(pattern).withZone(ZoneOffset.UTC);
    return millis -> format.format(Instant.ofEpochMilli(millis));
  }

  private ByteBuffer request(long now) {
    TopicProduceData data = new TopicProduceData().setName(topic);
    byte[][] times = new byte[TICK_MILLIS][];
    for (int i = 0; i < TICK_MILLIS; i++) {
      times[i] = time(now - TICK_MILLIS + i);
    }
    int count = perTick / PARTITIONS;
    for (int partition = 0; partition < PARTITIONS; partition++) {
      MemoryRecordsBuilder batch =
          MemoryRecords.builder(
              ByteBuffer.allocate(count * 256), Compression.NONE, TimestampType.CREATE_TIME, 0);
      for (int i = 0; i < count; i++) {
        boolean late = random.nextInt(ONE_LATE_IN) == 0;
        byte[] time =
            late ? time(now - random.nextInt(LATEST_MILLIS)) : times[i * TICK_MILLIS / count];
        batch.append(now, null, next(time));
      }
      data.partitionData()
          .add(new PartitionProduceData().setIndex(partition).setRecords(batch.build()));
    }
    ProduceRequestData request = new ProduceRequestData().setAcks((short) -1).setTimeoutMs(30_000);
    request.topicData().add(data);
    return new ProduceRequest(request, HEADER.apiVersion()).serializeWithHeader(HEADER);
  }

  private byte[] time(long millis) {
    return format.apply(millis).getBytes(US_ASCII);
  }

  private byte[] next(byte[] time) {
    if (!events.hasRemaining()) {
      events.rewind();
    }
    byte[] event = new byte[events.getInt()];
    events.get(event);
    System.arraycopy(time, 0, event, timeAt, time.length);
    return event;
  }

  private static void send(ByteBuffer request, List<Socket> brokers) throws IOException {
    byte[] framed =
        ByteBuffer.allocate(Integer.BYTES + request.remaining())
            .putInt(request.remaining())
            .put(request)
            .array();
    for (Socket broker : brokers) {
      broker.getOutputStream().write(framed);
    }
    for (Socket broker : brokers) {
      DataInputStream in = new DataInputStream(broker.getInputStream());
      ByteBuffer reply = ByteBuffer.wrap(in.readNBytes(in.readInt()));
      Set<Errors> outcomes = AbstractResponse.parseResponse(reply, HEADER).errorCounts().keySet();
      if (!outcomes.equals(Set.of(Errors.NONE))) {
        throw new IOException(broker + " answered " + outcomes);
      }
    }
  }
}
