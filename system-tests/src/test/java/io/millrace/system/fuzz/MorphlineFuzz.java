package io.millrace.system.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.morphline.Chain;
import io.millrace.morphline.Failure;
import io.millrace.morphline.Morphline;
import io.millrace.morphline.MorphlineException;
import io.millrace.morphline.MorphlineOptions;
import io.millrace.morphline.Outcome;
import io.millrace.morphline.Receiver;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.kitesdk.morphline.api.Record;

/** The fuzz targets for Morphlines. No config may reach a file, a host or a compiler. */
final class MorphlineFuzz {
  static final String CONFIG =
      """
      zone : UTC
      morphlines : [{ id : seed, importCommands : ["org.kitesdk.**"], commands : [
        { readCSV { charset : UTF-8, separator : ";", columns : [a, b], quoteChar : "'" } }
        { grok { dictionaryString : "N [0-9]+", expressions { a : "%{N:n}-(?<m>.*)" } } }
        { if { conditions : [{ equals { n : [1] } }], then : [{ setValues { c : "@{a}" } }], else : [{ dropRecord {} }] } }
        { tryRules { rules : [{ commands : [{ split { inputField : b, outputFields : [d, e], separator : "," } }] }] } }
        { findReplace { field : a, isRegex : true, pattern : "(x)", replacement : "$1" } }
        { convertTimestamp { field : d, inputFormats : ["yyyy-MM-dd'T'HH:mm", unixTimeInMillis], inputTimezone : ${zone} } }
        { replaceValues { nameBlacklist : ["glob:{a,b}*"], valueWhitelist : ["literal:x", "regex:y+"], replacement : z } }
        { extractJsonPaths { paths { f : "/g[]/h" } } }
      ] }]""";

  private static final MorphlineOptions CONFINED = MorphlineOptions.allowing(access -> false);

  private MorphlineFuzz() {}

  static void compile(String config) throws IOException {
    try (Morphline morphline = Morphline.compile("fuzz.conf", config, CONFINED)) {
      assertThat(morphline.id()).isNotNull();
    } catch (MorphlineException refusal) {
      assertThat(refusal).message().isNotBlank();
    }
  }

  /** Each text reader, in each of its ways. */
  static List<Morphline> readers() {
    List<Morphline> readers = new ArrayList<>();
    for (String reader :
        List.of(
            "readLine { ignoreFirstLine : true, commentPrefix : \"#\"",
            "readClob { outputField : a",
            "readMultiLine { regex : \" .*\"",
            "readCSV { columns : [a, \"\", b], ignoreFirstLine : true",
            "readCSV { columns : [a], quoteChar : \"\\\"\", commentPrefix : \"#\", maxCharactersPerRecord : 40")) {
      for (String charset : List.of("UTF-8", "UTF-16")) {
        String config =
            "morphlines : [{ id : a, commands : [{ %s, charset : %s } }] }]"
                .formatted(reader, charset);
        readers.add(Morphline.compile("fuzz.conf", config, CONFINED));
      }
    }
    return readers;
  }

  static void read(Morphline reader, byte[] input) throws IOException {
    List<Record> records = new ArrayList<>();
    List<Failure> failures = new ArrayList<>();
    Receiver receiver =
        new Receiver() {
          @Override
          public void accept(Record record) {
            records.add(record);
          }

          @Override
          public void reject(Failure failure) {
            failures.add(failure);
          }
        };
    try (Chain chain = reader.start(receiver)) {
      Outcome outcome = chain.process(input);
      assertThat(outcome.emitted()).isEqualTo(records.size());
      assertThat(outcome.failed()).isEqualTo(failures.size());
    }
    // A chain rejects the record whatever was thrown, which would hide a reader's own fault.
    for (Failure failure : failures) {
      assertThat(failure.reason()).containsAnyOf("maxCharactersPerRecord", "unclosed quotation");
    }
  }
}
