import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.kitesdk.morphline.api.Command;
import org.kitesdk.morphline.api.MorphlineContext;
import org.kitesdk.morphline.api.Record;
import org.kitesdk.morphline.base.Compiler;
import org.kitesdk.morphline.base.Fields;

/** Measures Kite. The arguments are a config and an input. */
public final class KiteBench {
  /** Kite's wildcard imports find nothing on the class path of Java 17. */
  private static final List<String> BUILDERS =
      Stream.of(
              "stdio.ReadLine",
              "stdio.ReadCSV",
              "json.ReadJson",
              "json.ExtractJsonPaths",
              "stdlib.Grok",
              "stdlib.ConvertTimestamp",
              "stdlib.SetValues",
              "stdlib.Translate")
          .map(name -> "org.kitesdk.morphline." + name + "Builder")
          .toList();

  public static void main(String[] args) throws IOException {
    Rounds rounds = new Rounds();
    Command last =
        new Command() {
          @Override
          public boolean process(Record record) {
            rounds.accept(record);
            return true;
          }

          @Override
          public void notify(Record notification) {}

          @Override
          public Command getParent() {
            return null;
          }
        };
    MorphlineContext context = new MorphlineContext.Builder().build();
    context.importCommandBuilders(BUILDERS);
    Command chain = new Compiler().compile(new File(args[0]), null, context, last);
    rounds.measure(
        Path.of(args[1]),
        message -> {
          Record input = new Record();
          input.put(Fields.ATTACHMENT_BODY, message);
          if (!chain.process(input)) {
            throw new IOException("Kite failed a record");
          }
        });
  }
}
