// A small dictionary for the example notes, in cTAKES' BSV format: CUI|TUI|text|preferred text
C0006142|T191|breast cancer|Breast cancer
C1140680|T191|ovarian cancer|Ovarian cancer
C0007102|T191|colon cancer|Colon cancer
C0376358|T191|prostate cancer|Prostate cancer
C0242379|T191|lung cancer|Lung cancer
C0007131|T191|non-small cell lung cancer|Non-small cell lung cancer
C0006826|T191|cancer|Cancer
C0032285|T047|pneumonia|Pneumonia
C0032227|T047|pleural effusion|Pleural effusion
C0013687|T046|effusion|Effusion
C0026266|T047|mitral regurgitation|Mitral regurgitation
C0040961|T047|tricuspid regurgitation|Tricuspid regurgitation
C0018801|T047|heart failure|Heart failure
C0035078|T047|renal failure|Renal failure
C0020615|T047|hypoglycemia|Hypoglycemia
C0020456|T047|hyperglycemia|Hyperglycemia
C0020538|T047|hypertension|Hypertension
C0029408|T047|osteoarthritis|Osteoarthritis
C0029456|T047|osteoporosis|Osteoporosis
C0019158|T047|hepatitis|Hepatitis
C0019163|T047|hepatitis B|Hepatitis B
C0019196|T047|hepatitis C|Hepatitis C
C0042024|T046|urinary incontinence|Urinary incontinence
C0015732|T047|fecal incontinence|Fecal incontinence
C0021167|T047|incontinence|Incontinence
C0016658|T037|fracture|Fracture
C0030193|T184|pain|Pain
C0007859|T184|neck pain|Neck pain
C0004604|T184|back pain|Back pain
C0008031|T184|chest pain|Chest pain
C0000737|T184|abdominal pain|Abdominal pain
C0019559|T184|hip pain|Hip pain
C0231749|T184|knee pain|Knee pain
C0015967|T184|fever|Fever
C0010200|T184|cough|Cough
C0027497|T184|nausea|Nausea
C0042963|T184|vomiting|Vomiting
C0221198|T033|lesion|Lesion
C0851238|T061|lumpectomy|Lumpectomy
C0005558|T060|biopsy|Biopsy
C0024485|T060|MRI|Magnetic resonance imaging
C0039985|T060|chest x-ray|Chest x-ray
C1306645|T060|x-ray|X-ray
C0013516|T060|echocardiogram|Echocardiogram
C0200949|T059|blood cultures|Blood culture
C0430404|T059|urine cultures|Urine culture
C0039286|T121|tamoxifen|Tamoxifen
C0020740|T121|ibuprofen|Ibuprofen
C0007561|T121|ceftriaxone|Ceftriaxone
C0021641|T121|insulin|Insulin
C0027396|T121|naproxen|Naproxen
C0065374|T121|lisinopril|Lisinopril
C0006141|T023|breast|Breast
C0009368|T023|colon|Colon
C0033572|T023|prostate|Prostate
C0018787|T023|heart|Heart
C0037949|T023|spine|Spine
C0027530|T029|neck|Neck
C0817096|T029|chest|Chest
C0019552|T023|hip|Hip
C0022742|T023|knee|Knee
