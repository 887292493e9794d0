#include "semcortex/io/gifti.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include "semcortex/core/error.hpp"

namespace semcortex::io {
namespace {

class Gifti : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove(path); }

  void write_array(const std::string& attributes, const std::string& data) const {
    write_file(path,
               fmt::format("<GIFTI><DataArray {}><Data>{}</Data></DataArray></GIFTI>", attributes, data));
  }

  Path path = std::filesystem::temp_directory_path() / fmt::format("semcortex-{}.gii.gz", getpid());
};

TEST_F(Gifti, KeepsASurface) {
  const brain::Mesh sheet = brain::flat_sheet(3, 4, 2);
  write_gifti_surface(path, sheet);
  EXPECT_EQ(read_gifti_surface(path).vertices, sheet.vertices);
  EXPECT_EQ(read_gifti_surface(path).triangles, sheet.triangles);
  EXPECT_THROW(read_gifti_values(path), InputError);
}

TEST_F(Gifti, ReadsTextByColumns) {
  write_array(
      R"(Encoding="ASCII" Dimensionality="2" Dim0="3" Dim1="2" ArrayIndexingOrder="ColumnMajorOrder")",
      "1 2 3\n4 5 6");
  EXPECT_EQ(read_gifti_values(path), (MatrixF{{1, 2, 3}, {4, 5, 6}}));
}

TEST_F(Gifti, ReadsBigEndianBase64OverSeveralLines) {
  write_array(R"(Encoding="Base64Binary" Dim0="2" DataType="NIFTI_TYPE_INT32" Endian="BigEndian")",
              "AAAAAQ\n AAAQA=");
  EXPECT_EQ(read_gifti_values(path), (MatrixF{{1, 256}}));
}

TEST_F(Gifti, RefusesAnArrayThatIsShorterThanItSays) {
  write_array(R"(Encoding="GZipBase64Binary" Dim0="2000000000" DataType="NIFTI_TYPE_FLOAT32")",
              "eJxjYAACAAAFAAE=");
  EXPECT_THROW(read_gifti_values(path), InputError);
}

}  // namespace
}  // namespace semcortex::io
