import pytest
from coreference_support import check

CASES = [
    "[The patient]H1 is [a 50-year-old woman]H1 [who]H1 fell. [She]H1 hurt [her]H1 arm.",
    "[This]N1 is [a 70-year-old man]H1. [Mr. Roe]H1 says [he]H1 is well.",
    "[Ann Roe]H1 is [a 9-year-old girl]H1. [Ann]H1 likes school. [She]H1 reads.",
    "[The patient]H1 is [a 4-year-old boy]H1. [Mother]H2 says [he]H1 coughs. [She]H2 is worried.",
    "[The patient]H1 is [a 6-year-old girl]H1. [Mother]H2 says [she]H1 coughs. [Mom]H2 gave syrup.",
    "[The patient]H1 is [a woman]H1.\nFAMILY HISTORY: [Mother]H2 is 70. [She]H2 has gout.\nPLAN: [She]H1 rests.",
    "[The patient]H1 is [a 40-year-old woman]H1. [Her]H1 [daughter]H is here. [She]H1 feels well.",
    "[The patient]H1 is [a 60-year-old man]H1. We called [the surgeon]H2. [He]H2 recommended rest. [He]H1 slept.",
    "[The patient]H1 is [a 60-year-old man]H1. [He]H1 saw [Dr. Lee]H. [He]H1 was advised to rest.",
    "[The patient]H1 is [a 60-year-old woman]H1. [Dr. Lee]H2 came. [He]H2 was pleased with [her]H1.",
    "[The baby]H1 was born to [a 30-year-old woman]H2. [Mother]H2 is well. [The infant]H1 feeds.",
    "[The patient]H1 is [a 30-year-old woman]H1 in labor. [The baby]H2 cried. [The infant]H2 was weighed.",
    "[The patient]H1 is [a 70-year-old woman]H1. [The husband]H2 found [his]H2 [wife]H1 on the floor.",
    "[Mr. Roe]H1 is [a 70-year-old man]H1. [Mrs. Roe]H2 drove. [Mrs. Roe]H2 waits. [He]H1 rests.",
    "[The patient]H1 is [a 30-year-old woman]H1. At home is [a 6-year-old]H.",
    "[Her cardiologist]H1, [Dr. Ann Lee]H1, called. [Dr. Lee]H1 agreed. [Dr. Kim]H did not.",
    "[Dr. Ann Lee]H and [Dr. Joe Lee]H operated.",
    "SURGEON: [Dr. Lee]H1\n[The surgeon]H1 scrubbed.",
    "Seen by [Dr. Lee]H, [the nurse]H and [a friend]H.",
    "[One brother]H has gout. [Another brother]H is well.",
    "[Maternal aunt]H is well. [Paternal aunt]H is not.",
    "[Mother]H is well. [Father's mother]H is not.",
    "[Urology]H1 came. [The urology team]H1 left, and [they]H1 will return. [Cardiology]H did not.",
    "[I]H1 examined [the patient]H. [My]H1 advice is rest.\nSincerely,\n[Ann Lee, MD]H1",
    "[I]H1 spoke with [Dr. Lee]H about [my]H1 plan. [We]H2 agreed on [our]H2 goal.",
    "Dear [Dr. Lee]H1:\nThank [you]H1 for sending [your]H1 [patient]H.",
    "[The patient]H1 goes home. Call [your]H1 doctor if [you]H1 have pain.",
    "[The patient]H is well. Thank [you]H1 for the consult. We follow with [you]H1.",
    "[The patient]H was referred to [Home Health]H.",
    "[The patient]H1 is [a man]H1. [His]H1 [son]H2 lives nearby. [He]H2 works as a teacher.",
    "[The patient]H1 is [a woman]H1. [Her]H1 [niece]H2 visits daily. [She]H2 is a pharmacist.",
    "[The patient]H1 is [a man]H1. [His]H1 [son]H lives nearby. [He]H1 denies tobacco.",
    "[The patient]H1 is [a man]H1. [He]H1 lives with [his]H1 [son]H. [He]H1 works as a teacher.",
    "[The patient]H1 is [a 2-year-old boy]H1.\nEXAM: [Father]H is 30. [He]H1 moves all extremities.",
    "[The patient]H1 is [a man]H1. [Dr. Lee]H2 was paged and [he]H2 is coming.",
    "[Mr. [**Last Name 3**]]H1 fell. [Dr. [**Last Name 4**]]H came. [Mr. [**Last Name 3**]]H1 is well.",
]


@pytest.mark.parametrize("marked", CASES)
def test_people(marked):
    check(marked)


def test_a_problem_of_she_the_mother_is_not_the_patients():
    check("[The patient]H has [asthma]P. [Mother]H1 is 30. [She]H1 has [asthma]P.")
