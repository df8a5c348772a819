#include "csrc/io/sample_table.h"

#include <gmock/gmock.h>

#include <random>

#include "csrc/io/dimacs.h"

namespace cmrf::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr const char* kNamed = "c 1 Base\nc 2 Dark mode\nc 3 Sync\np cnf 3 0\n";
constexpr const char* kUnnamed = "p cnf 3 0\n";
constexpr const char* kProjected = "c ind 2 4 5 0\np cnf 5 0\n";

SampleTable read(const char* formula, std::string_view text) {
  return read_samples(text, "d.csv", parse_dimacs(formula, "f.cnf"));
}

// Each text holds the rows 1 0 0 and 0 1 1.
void expect_rows(const char* formula, std::initializer_list<const char*> texts) {
  for (const char* text : texts) {
    SCOPED_TRACE(text);
    const SampleTable table = read(formula, text);
    EXPECT_EQ(table.rows, 2);
    EXPECT_THAT(table.values, ElementsAre(1, 0, 0, 0, 1, 1));
  }
}

void expect_error(const char* formula, const char* text, const char* message) {
  EXPECT_THAT([&] { read(formula, text); },
              ThrowsMessage<std::invalid_argument>(HasSubstr(message)))
      << text;
}

TEST(SampleTable, ReadsLiteralsAsSamplersWriteThem) {
  expect_rows(kNamed, {"1 -2 -3 0\n-1 2 3 0\n", "-3 1 -2 0\r\n\r\n 3\t2 -1 0 ",
                       "c seed 1\ns SATISFIABLE\nv 1 -2\nv -3 0\nv -1 2 3 0\n",
                       "v1 -2 -3 0:1\nv-1 2 3 0:1\n", "+1 -2 -3 0 -1 2 3 0",
                       "SAT\n1 -2 -3 0\nSAT\n-1 2 3 0\n"});
  expect_rows(kProjected, {"2 -4 -5 0\n-2 4 5 0\n", "1 2 -3 -4 -5 0\n-1 -2 3 4 5 0\n"});
  EXPECT_THAT(read(kUnnamed, "c\nv1 2 3 0:2\n\n1 2 -3 0\n").lines, ElementsAre(2, 2, 4));
  EXPECT_THAT(read("p cnf 1 0\n", "1 0\n-1 0\n").values, ElementsAre(1, 0));
}

TEST(SampleTable, ReadsTablesAsSpreadsheetsAndDataFramesSaveThem) {
  expect_rows(kNamed, {"Base,Dark mode,Sync\n1,0,0\n0,1,1\n",
                       "\xEF\xBB\xBF\"Base\";\"Dark mode\";\"Sync\"\r\n\"1\";\"0\";\"0\"\r\n0;1;1",
                       "sep=;\nBase;Dark mode;Sync\n1,0;0,0;0,00\n0;1;1\n",
                       "Sync\tBase\tDark mode\rFALSE\tTRUE\tFalse\r1.0\t0.0\tyes\r",
                       ",Base,Dark mode,Sync\n0,1,0,0\n1,0,1,1\n",
                       "Orders of May,,\n,,\nBase, dark_mode ,SYNC,\n\n1, 0, 0,\n,,\n0,1,1\n\n",
                       "Base,Notes,Dark mode,Sync\n1,\"a, \"\"b\"\"\n1,1,1,1\",0,0\n0,,1,1\n",
                       "Base,Dark mode,Sync\n1,0,0\nBase,Dark mode,Sync\n0,1,1\n",
                       "# Base,Dark mode,Sync\n1.0e+00,0.0e+00,0.0e+00\n0,1,1\n",
                       "x3,x2,x1\n0,0,1\n1,1,0\n", "0,1,2\n1,0,0\n0,1,1\n", "1,0,0\n0,1,1\n",
                       "Order,Base,Dark.mode,Sync\n# 1,1,0,0\n# June\n# 2,0,1,1\n",
                       "Base,Dark mode,Sync\n1,0,0\n# 1,1,1\n0,1,1\n",
                       "Sync orders of May\n1,0,0\n0,1,1\n", "Orders\n1 0 0\n0 1 1\n"});
  expect_rows(kUnnamed, {"x1,x2,x3\n1,0,0\n0,1,1\n", "2,1,3\n0,1,0\n1,0,1\n",
                         "V2,V1,V3\n0,1,0\n1,0,1\n", "index,a,b,c\n0,1,0,0\n1,0,1,1\n",
                         "Title\n\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1,0,0\n\"2\",0,1,1\n",
                         ",x0,x1,x2\n0,1,0,0\n1,0,1,1\n", "1 2 3\n1 0 0\n0 1 1\n"});
  expect_rows(kProjected, {"x2,x4,x5\n1,0,0\n0,1,1\n", "x1,x2,x3,x4,x5\n1,1,1,0,0\n0,0,0,1,1\n"});
  expect_rows("c 1 A\nc 2 B\nc 3 C;3;2;1;\np cnf 3 0\n", {"A,B,\"C;3;2;1;\"\n1,0,0\n0,1,1\n"});
  expect_rows("c 1 A\nc 2 B\nc 3 A\np cnf 3 0\n", {"A,B,A\n1,0,0\n0,1,1\n"});
  EXPECT_THAT(read(kNamed, "Title\nBase,Dark mode,Sync\n1,0,0\n\n1,1,1.0\n").lines,
              ElementsAre(3, 5));
  EXPECT_THAT(read(kNamed, ",Base,Dark mode,Sync,Sold\n0,1,0,0,7\n").ignored_columns,
              ElementsAre("Sold"));
}

TEST(SampleTable, ReadsRowNamesThatHaveNoHeading) {
  expect_rows(
      kNamed,
      {"\"Base\" \"Dark mode\" \"Sync\"\n\"1\" 1 0 0\n\"2\" 0 1 1\n",
       "\"Sync\" \"Base\" \"Dark.mode\"\r\n\"a b\" FALSE TRUE FALSE\r\n\"0\" TRUE FALSE TRUE\r\n",
       "\"id\" \"Base\" \"Dark.mode\" \"Sync\" \"note\"\n\"1\" 7 1 0 0 \"x y\"\n\"2\" 8 0 1 1 NA\n",
       "Base\tDark mode\tSync\n1\t1\t0\t0\n\n2\t0\t1\t1\n",
       "\"Base\",\"Dark mode\",\"Sync\"\n\"1\",\"1\",\"0\",\"0\"\n\"2\",\"0\",\"1\",\"1\"\n"});
  expect_rows(kUnnamed, {"\"V1\" \"V2\" \"V3\"\n\"1\" 1 0 0\n\"2\" 0 1 1\n",
                         "\"a\" \"b\" \"c\"\n\"1\" 1 0 0\n\"2\" 0 1 1\n"});
  EXPECT_THAT(read(kUnnamed, "\"V1\" \"V2\" \"V3\"\n\"1\" 0 1 0\n").values, ElementsAre(0, 1, 0));
  expect_rows(kUnnamed,
              {"x1 x2 x3 \n\"1\" 1 0 0\n\"2\" 0 1 1 \n", "x1,x2,x3,\n1,1,0,0,\n2,0,1,1,\n"});
  // Here the last column has an empty heading, and the first has its own.
  expect_rows(kUnnamed, {"id,x1,x2,x3,\n\"a\",1,0,0,1\n\"b\",0,1,1,1\n"});
  EXPECT_THAT(read("p cnf 1 0\n", "\"V1\"\n\"1\" 0\n\"2\" 1\n").values, ElementsAre(0, 1));
}

// In each of these, the heading that is missing could as well be the last.
TEST(SampleTable, ShiftsNoColumnsOnAGuess) {
  expect_error(kNamed, "Base,Dark mode,Sync\n1,0,0,1\n0,1,1,1\n",
               "line 2: the row has a cell in column 4");
  expect_error(kUnnamed, "x1,x2,x3\n\"1\",\"0\",\"0\",\"1\"\n",
               "line 2: the row has a cell in column 4");
  expect_error(kUnnamed, "id,x1,x2,x3\n7,1,0,0,1\n8,0,1,1,1\n",
               "line 2: the row has a cell in column 5");
  expect_error(kUnnamed, "x1,x2,x3,note\n\"1\",1,0,0,a\n1,0,0,1\n",
               "line 3: expected a row name and 4 cells");
}

TEST(SampleTable, NamesTheLineAndTheCause) {
  expect_error(kNamed, "", "d.csv, line 1: found no samples");
  expect_error(kNamed, "Base,Dark mode,Sync\n", "ends without a sample");
  expect_error(kNamed,
               "\xFF\xFE"
               "B",
               "UTF-16");
  expect_error(kNamed, "1 -2 3 0\n1 3 0\n", "line 2: the sample has no value for variable 2");
  expect_error(kNamed, "1 -2 3 0\n1 -2", "line 2: the file ends before the closing 0");
  expect_error(kNamed, "1 -2 3\n1 2 3\n", "line 2: variable 1 occurs twice");
  expect_error(kNamed, "1 -2 3 4 0\n", "no variable for the literal 4");
  expect_error(kNamed, "1 -2 3 0:99999999999\n", "the count of a sample must be");
  expect_error(kNamed, "Base,Dark mode,Synch\n1,0,0\n",
               "line 1: the header has no column 'Sync', and 'Synch' names no variable");
  expect_error(kNamed, "a,b,c\n1,0,0\n", "line 1: the header has no column 'Base'");
  expect_error(kNamed, "Base,Sync\n1,0\n", "line 1: the header has no column 'Dark mode'");
  expect_error(kNamed, "Base,Dark mode,Sync,Base\n1,0,0,0\n", "columns 1 and 4 are both 'Base'");
  expect_error(kNamed, "Base,Dark mode,Sync,count\n1,0,0,7\n", "'count' would be ignored");
  expect_error(kNamed, "Base,Dark mode,Sync\n1,0.5,0\n",
               "line 2: expected 0 or 1 in column 2 ('Dark mode'), found '0.5'");
  expect_error(kNamed, "Base,Dark mode,Sync\n1,,0\n", "found an empty cell");
  expect_error(kNamed, "Base,Dark mode,Sync\n1,0\n", "found the end of the row");
  expect_error(kNamed, "Base,Dark mode,Sync\n1,0,0,1\n", "a cell in column 4");
  expect_error(kNamed, "Base,Dark mode,Sync\n1,0,\"0\n1,1,1\n", "line 2: a quote is never closed");
  expect_error(kNamed, "Base,Dark mode,Sync,Note\n1,0,0,\"6 in\n0,1,0,\"7 in\n",
               "line 2: a quote is never closed");
  expect_error(kNamed, "Sync Base\n1 0 0\n", "line 1: the header has no column 'Dark mode'");
  expect_error(kNamed, "Sync;Dark mode;Bases\n1,0,0\n", "line 1: the header has no column 'Base'");
  expect_error(kNamed, "Base,Sync,Größe 色\xE9\u202E\n1,0,0\n", R"('Größe 色\xe9\xe2\x80\xae')");
  expect_error(kUnnamed, "f1,f10,f2\n1,0,0\n", "line 1: 'f10' comes before 'f2'");
  expect_error(kUnnamed, "1 0\n1 0 1\n", "line 1: the row has 2 values");
  expect_error(kUnnamed, "0,1,0,1\n1,1,0,1\n", "line 1: the row has 4 values");
  expect_error(kUnnamed, "1,0\n1,0,1\n", "line 1: the row has 2 values");
  expect_error(kUnnamed, "1,?,0\n1,0,1\n", "line 1: expected 0 or 1 in column 2");
  expect_error(kProjected, "x1,x2,x3\n1,0,0\n", "no column 'x4'");
  expect_error(kProjected, "x0,x1,x2,x3,x4,x5\n1,0,0,1,1,1\n", "line 1: ");
}

TEST(SampleTable, WritesHeadingsThatStayText) {
  const Formula formula{
      .num_vars = 9, .names = {"=A1", "-x", "a,\"b\"", "", "Same", "Same", "007", "\x1B[2J", "x4"}};
  EXPECT_EQ(csv_header(formula), R"('=A1,'-x,"a,""b""",x4#4,Same#5,Same#6,'007,\x1b[2J,x4#9)");
  EXPECT_EQ(csv_header(parse_dimacs(kProjected, "f.cnf")), "x2,x4,x5");
}

TEST(SampleTable, ReadsBackItsHeaderWhateverTheNames) {
  const std::vector<std::string> pieces{"x",  "X",    "1",     "0",    "2",   "#", ",",
                                        ";",  "\t",   "|",     "'",    "=",   "c", "v",
                                        "\"", "TRUE", "count", "\xE9", "a b", "-"};
  std::mt19937 random(1);
  for (int trial = 0; trial < 5000; ++trial) {
    Formula formula{.num_vars = 1 + static_cast<int>(random() % 4)};
    std::vector<uint8_t> values;
    std::string row;
    for (int v = 0; v < formula.num_vars; ++v) {
      std::string& name = formula.names.emplace_back();
      for (uint64_t left = random() % 4; left > 0; --left) {
        name += pieces[random() % pieces.size()];
      }
      values.push_back(random() % 2);
      row += (v > 0 ? ',' : '\n') + std::to_string(values.back());
    }
    const std::string text = csv_header(formula) + row;
    SCOPED_TRACE(text);
    ASSERT_EQ(read_samples(text, "d.csv", formula).values, values);
  }
}

}  // namespace
}  // namespace cmrf::testing
